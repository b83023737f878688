package dev.tapwright.companion.link;

import java.util.concurrent.ThreadLocalRandom;

/** The pauses between failed requests. They differ by chance, or all phones would return to a restarted hub at once. */
final class Backoff {
    private static final long FIRST_MS = 1000;
    private static final long LONGEST_MS = 60_000;
    private static final long LONGEST_ASKED_MS = 3_600_000;

    private long stepMs = FIRST_MS;

    long nextMs(Answer failed) {
        long ownMs = ThreadLocalRandom.current().nextLong(stepMs * 3 / 4, stepMs + 1);
        stepMs = Math.min(LONGEST_MS, stepMs * 2);
        return failed.retryAfterMs > 0 ? Math.min(failed.retryAfterMs, LONGEST_ASKED_MS) : ownMs;
    }

    void reset() {
        stepMs = FIRST_MS;
    }
}
