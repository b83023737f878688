package dev.tapwright.companion.link;

import android.os.SystemClock;
import dev.tapwright.companion.outbox.Batch;
import dev.tapwright.companion.outbox.Outbox;
import dev.tapwright.companion.protocol.Arguments;
import dev.tapwright.companion.protocol.Failure;
import java.util.Map;
import java.util.function.Function;

/** Sends the outbox's entries in order, and heartbeats when there are none. */
final class Signals {
    private final Hub hub;
    private final Function<byte[], Answer> post;
    private final Outbox outbox;
    private final Link.Watched phone;
    private final Pulse pulse;
    private final Sleep sleep;
    private final Backoff backoff = new Backoff();
    private final Backoff resends = new Backoff();
    private volatile boolean watching;
    private Map<String, Object> told;
    private int most = Batch.MAX_ENTRIES;
    private Batch suspect;
    private long resendAtMs;

    Signals(Hub hub, Function<byte[], Answer> post, Outbox outbox, Link.Watched phone, Pulse pulse, Sleep sleep) {
        this.hub = hub;
        this.post = post;
        this.outbox = outbox;
        this.phone = phone;
        this.pulse = pulse;
        this.sleep = sleep;
    }

    void start() {
        outbox.observe(() -> {
            pulse.nudge();
            sleep.rouse();
        });
        Threads.start(() -> {
            while (!hub.isClosed()) {
                if (!Threads.guard(this::turn)) {
                    retreat(new Answer("The outbox could not be read."), sleep.stirs());
                }
            }
            pulse.close();
        });
    }

    void follow(Forward forward) {
        watching = !forward.isEmpty();
        pulse.every(forward.heartbeatMs);
    }

    private void turn() throws InterruptedException {
        boolean due = pulse.await();
        if (hub.isClosed() || (!watching && outbox.isEmpty())) {
            return;
        }
        Map<String, Object> standing = phone.standing();
        if (due || !standing.equals(told) || !outbox.isEmpty()) {
            send(standing);
        }
    }

    private void send(Map<String, Object> standing) throws InterruptedException {
        Batch batch = outbox.oldest(suspect == null ? most : 0);
        if (batch == null) {
            return;
        }
        long stirs = sleep.stirs();
        pulse.sending();
        Answer answer = post.apply(batch.body(standing));
        if (answer.rejectsBody() && batch.size() > 0) {
            most = Math.max(1, batch.size() / 2);
            // A lone entry is dropped only if the same request passes without it.
            suspect = batch.size() == 1 ? batch : null;
            pulse.nudge();
        } else if (answer.isOk() && take(answer, batch, standing)) {
            backoff.reset();
        } else {
            suspect = null;
            retreat(answer, stirs);
        }
    }

    /** Returns false for an answer that brings the outbox no further, as a Wi-Fi portal's page does. */
    private boolean take(Answer answer, Batch batch, Map<String, Object> standing) {
        long ack;
        boolean resend;
        try {
            Arguments given = Arguments.parse(answer.body);
            ack = given.number("ack");
            resend = given.has("resend") && given.flag("resend");
        } catch (Failure foreign) {
            return false;
        }
        if (ack < batch.firstSeq()) {
            return false;
        }
        told = standing;
        if (suspect != null) {
            outbox.drop(suspect);
            suspect = null;
        } else {
            outbox.acknowledge(batch, ack);
        }
        most = Math.min(Batch.MAX_ENTRIES, most * 2);
        if (!outbox.isEmpty()) {
            pulse.nudge();
        } else if (resend && watching && Boolean.TRUE.equals(standing.get("listener"))) {
            resend(answer);
        }
        if (!resend) {
            resends.reset();
            resendAtMs = 0;
        }
        return true;
    }

    /** The hub asks until it has a snapshot that it can use, which may be never. */
    private void resend(Answer asking) {
        long nowMs = SystemClock.elapsedRealtime();
        if (nowMs < resendAtMs) {
            pulse.beatBy(resendAtMs);
        } else {
            resendAtMs = nowMs + resends.nextMs(asking);
            phone.recordAll();
        }
    }

    private void retreat(Answer failed, long stirsBefore) throws InterruptedException {
        pulse.retreat();
        sleep.after(failed, backoff, stirsBefore);
    }
}
