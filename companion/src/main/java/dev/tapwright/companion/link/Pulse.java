package dev.tapwright.companion.link;

import android.os.PowerManager;
import android.os.SystemClock;

/** When the next signal is due. It keeps the processor awake from a reason to send until the sender rests. */
final class Pulse {
    private static final long NEVER = Long.MAX_VALUE;
    private static final long MOST_AWAKE_MS = 30_000;

    private final PowerManager.WakeLock processor;
    private long intervalMs;
    private long dueAtMs = NEVER;
    private boolean owed;
    private boolean news = true;
    private boolean retreating;
    private boolean closed;

    Pulse(PowerManager power) {
        processor = power.newWakeLock(PowerManager.PARTIAL_WAKE_LOCK, "tapwright:signals");
        processor.setReferenceCounted(false);
    }

    /** 0 for no heartbeats. */
    synchronized void every(long heartbeatMs) {
        // The rest is for the request's way to the hub.
        intervalMs = heartbeatMs * 9 / 10;
        dueAtMs = NEVER;
        beat();
    }

    synchronized void beat() {
        owed = intervalMs > 0;
        if (owed) {
            dueAtMs = SystemClock.elapsedRealtime() + intervalMs;
        }
        nudge();
    }

    synchronized void beatBy(long atMs) {
        dueAtMs = Math.min(dueAtMs, atMs);
    }

    /** There may be something to send. */
    synchronized void nudge() {
        news = true;
        if (!retreating && !closed) {
            processor.acquire(MOST_AWAKE_MS);
        }
        notifyAll();
    }

    /** How long a poll may be held, for its answer to wake the phone by the next heartbeat. */
    synchronized int pollSeconds(int most) {
        if (intervalMs == 0) {
            return most;
        }
        // Beating early, while the phone is awake anyway, saves it a second waking.
        if (dueAtMs - SystemClock.elapsedRealtime() < Math.min(intervalMs / 2, most * 1000L)) {
            beat();
        } else {
            // Android announces neither every change of the lock nor, in public, the battery exemption's.
            nudge();
        }
        return (int) Math.max(1, Math.min(most, (dueAtMs - SystemClock.elapsedRealtime()) / 1000));
    }

    /** Rests until there may be something to send, and returns whether a heartbeat is due. */
    synchronized boolean await() throws InterruptedException {
        retreating = false;
        long leftMs = dueAtMs - SystemClock.elapsedRealtime();
        while (!news && !closed && leftMs > 0) {
            processor.release();
            wait(leftMs);
            leftMs = dueAtMs - SystemClock.elapsedRealtime();
        }
        processor.acquire(MOST_AWAKE_MS);
        boolean due = intervalMs > 0 && (owed || leftMs <= 0);
        dueAtMs = leftMs <= 0 ? NEVER : dueAtMs;
        news = false;
        owed = false;
        return due;
    }

    synchronized void sending() {
        dueAtMs = intervalMs > 0 ? SystemClock.elapsedRealtime() + intervalMs : NEVER;
    }

    /** The phone may sleep until the next {@link #await}, which will not rest. */
    synchronized void retreat() {
        retreating = true;
        beat();
        processor.release();
    }

    synchronized void close() {
        closed = true;
        processor.release();
        notifyAll();
    }
}
