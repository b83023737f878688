package dev.tapwright.companion.bridge;

import android.accessibilityservice.GestureDescription.StrokeDescription;
import android.graphics.Rect;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.MotionEvent;
import android.view.View;

/** Turns a straight stroke into touch events, spread over its time. For the main thread only. */
final class Finger {
    private static final long STEP_MS = 16;

    private final Display display;
    private View window;
    private long downMs;

    Finger(Display display) {
        this.display = display;
    }

    void draw(StrokeDescription stroke, Runnable done) {
        // Triples of fraction, x and y.
        float[] path = stroke.getPath().approximate(0.5f);
        float x = path[1];
        float y = path[2];
        float dx = path[path.length - 2] - x;
        float dy = path[path.length - 1] - y;
        boolean moves = dx != 0 || dy != 0;
        long startMs = SystemClock.uptimeMillis();
        long lengthMs = stroke.getDuration();
        if (stroke.getContinuedStrokeId() < 0) {
            window = display.top();
            downMs = startMs;
            touch(MotionEvent.ACTION_DOWN, x, y);
        }
        for (long ms = STEP_MS; moves && ms < lengthMs + STEP_MS; ms += STEP_MS) {
            long atMs = Math.min(ms, lengthMs);
            float part = (float) atMs / lengthMs;
            at(startMs + atMs, () -> touch(MotionEvent.ACTION_MOVE, x + dx * part, y + dy * part));
        }
        if (!stroke.willContinue()) {
            at(startMs + lengthMs, () -> touch(MotionEvent.ACTION_UP, x + dx, y + dy));
        }
        // Android reports a stroke complete with its last event, and a finger that stays still makes none.
        at(startMs + (moves || !stroke.willContinue() ? lengthMs : 0), () -> MainThread.handler()
                .post(done));
    }

    private static void at(long uptimeMs, Runnable step) {
        MainThread.handler().postAtTime(step, uptimeMs);
    }

    private void touch(int action, float x, float y) {
        if (window != null && window.isAttachedToWindow()) {
            Rect bounds = Display.boundsOf(window);
            MotionEvent event = MotionEvent.obtain(downMs, SystemClock.uptimeMillis(), action, x, y, 0);
            event.setSource(InputDevice.SOURCE_TOUCHSCREEN);
            event.offsetLocation(-bounds.left, -bounds.top);
            window.dispatchTouchEvent(event);
        }
    }
}
