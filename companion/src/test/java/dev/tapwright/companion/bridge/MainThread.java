package dev.tapwright.companion.bridge;

import android.os.Handler;
import android.os.Looper;
import android.os.SystemClock;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowChoreographer;
import org.robolectric.shadows.ShadowPausedLooper;
import org.robolectric.shadows.ShadowSystemClock;

/** Runs Android's main looper in step with real time. Under Robolectric, neither it nor the clock moves unasked. */
public final class MainThread {
    private final ShadowPausedLooper looper = Shadow.extract(Looper.getMainLooper());
    private final Runnable afterEachTurn;
    private long offsetMs = SystemClock.uptimeMillis() - realMs();
    private boolean stopped;

    public MainThread(Runnable afterEachTurn) {
        this.afterEachTurn = afterEachTurn;
        // Otherwise each frame that is asked for moves the clock on, and an animation takes no time.
        ShadowChoreographer.setPaused(true);
        ShadowChoreographer.setFrameDelay(Duration.ofMillis(16));
    }

    static Handler handler() {
        return new Handler(Looper.getMainLooper());
    }

    static <T> T get(Supplier<T> value) {
        return CompletableFuture.supplyAsync(value, handler()::post).join();
    }

    private static long realMs() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    public void turn() {
        looper.poll(1);
        long behindMs = stopped ? 0 : realMs() + offsetMs - SystemClock.uptimeMillis();
        // Each message runs at its own time, so a stall in the JVM does not turn a tap into a long press.
        looper.idleFor(Duration.ofMillis(Math.max(0, behindMs)));
        afterEachTurn.run();
    }

    public void runUntil(BooleanSupplier done) {
        long endMs = realMs() + 30_000;
        while (!done.getAsBoolean()) {
            if (realMs() > endMs) {
                throw new AssertionError("still waiting after 30 s");
            }
            turn();
        }
    }

    /** Long enough for a layout and for the events that widgets hold back for 100 ms. */
    public void settle() {
        turn();
        long endMs = SystemClock.uptimeMillis() + 150;
        runUntil(() -> SystemClock.uptimeMillis() >= endMs);
    }

    /** From here on, only {@link #skip} moves the clock. */
    public void stopClock() {
        stopped = true;
    }

    public void skip(Duration time) {
        offsetMs += time.toMillis();
        ShadowSystemClock.advanceBy(time);
    }
}
