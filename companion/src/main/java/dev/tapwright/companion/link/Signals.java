package dev.tapwright.companion.link;

import android.os.SystemClock;
import dev.tapwright.companion.outbox.Batch;
import dev.tapwright.companion.outbox.Outbox;
import dev.tapwright.companion.protocol.Arguments;
import dev.tapwright.companion.protocol.Failure;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Sends the outbox's entries in order, and heartbeats when there are none. */
final class Signals {
    private final Hub hub;
    private final Function<byte[], Answer> post;
    private final Outbox outbox;
    private final Link.Watched phone;
    private final Pulse pulse;
    private final Sleep sleep;
    private final BooleanSupplier pollsFail;
    private final Backoff backoff = new Backoff();
    private final Backoff resends = new Backoff();
    private volatile boolean watching;
    private volatile boolean untried;
    private Map<String, Object> told;
    private String outboxId;
    private boolean owesSnapshot;
    private int most = Batch.MAX_ENTRIES;
    private Batch suspect;
    private long resendAtMs;

    Signals(
            Hub hub,
            Function<byte[], Answer> post,
            Outbox outbox,
            Link.Watched phone,
            Pulse pulse,
            Sleep sleep,
            BooleanSupplier pollsFail) {
        this.hub = hub;
        this.post = post;
        this.outbox = outbox;
        this.phone = phone;
        this.pulse = pulse;
        this.sleep = sleep;
        this.pollsFail = pollsFail;
    }

    void start() {
        outbox.observe(() -> {
            untried = true;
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
        untried = false;
        outbox.flush();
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
        // Asked first: only a request that is later than the failed poll shows that the hub is back.
        boolean behindPoll = pollsFail.getAsBoolean();
        pulse.sending();
        Answer answer = post.apply(batch.body(standing));
        if (answer.rejectsBody() && batch.size() > 0) {
            most = Math.max(1, batch.size() / 2);
            // A lone entry is dropped only if the same request passes without it.
            suspect = batch.size() == 1 ? batch : null;
            pulse.nudge();
        } else if (answer.isOk() && take(answer, batch, standing)) {
            backoff.reset();
            if (behindPoll) {
                sleep.stir();
            }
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
        // A damaged file has been replaced, and may have held an app's last state.
        owesSnapshot |= outboxId != null && !outboxId.equals(batch.outbox);
        outboxId = batch.outbox;
        resend |= owesSnapshot;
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
            owesSnapshot = false;
            phone.recordAll();
        }
    }

    /** While polls fail too, they alone look for the hub, and only a new entry is worth a try. */
    private void retreat(Answer failed, long stirsBefore) throws InterruptedException {
        pulse.retreat();
        sleep.after(failed, backoff.nextMs(failed), stirsBefore, () -> untried || !pollsFail.getAsBoolean());
    }
}
