package dev.tapwright.companion.outbox;

import android.os.SystemClock;

/** A time on both clocks: the owner can set one, and the other starts again at each boot. */
public final class Moment {
    final long elapsedMs;
    final long calendarMs;

    Moment(long elapsedMs, long calendarMs) {
        this.elapsedMs = elapsedMs;
        this.calendarMs = calendarMs;
    }

    public static Moment now() {
        return new Moment(SystemClock.elapsedRealtime(), System.currentTimeMillis());
    }

    long msSince(Moment earlier, boolean sameBoot) {
        return Math.max(0, sameBoot ? elapsedMs - earlier.elapsedMs : calendarMs - earlier.calendarMs);
    }
}
