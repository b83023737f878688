package dev.tapwright.companion.link;

import android.content.Context;
import android.os.PowerManager;
import android.os.SystemClock;
import android.util.Log;
import dev.tapwright.companion.outbox.Outbox;
import dev.tapwright.companion.protocol.Arguments;
import dev.tapwright.companion.protocol.Changes;
import dev.tapwright.companion.protocol.Dispatcher;
import dev.tapwright.companion.protocol.Failure;
import dev.tapwright.companion.protocol.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Polls the hub, from one start to the next stop. */
final class Line {
    interface Owner {
        /** The trouble is empty after a poll that went well. */
        void polled(Line line, String trouble);

        void rejected(Line line);

        void asked(Line line, Forward forward);
    }

    private static final int WAIT_SECONDS = 25;
    private static final long LEAST_IDLE_POLL_MS = 250;
    private static final long AWAKE_TO_POLL_MS = 1000;
    private static final long AWAKE_TO_ACT_MS = 10_000;
    private static final long AFTER_BUG_MS = 10_000;

    final Hub hub;
    final Session session;
    final Trees trees;
    private final Sleep sleep;
    private final Pulse pulse;
    private final Signals signals;
    private final Orders orders;
    private final PowerManager.WakeLock processor;
    private final Owner owner;
    private final Backoff backoff = new Backoff();
    private final List<String> acks = new ArrayList<>();
    private boolean linked;
    private volatile boolean retreated;
    private long retreatedAtMs;

    Line(
            Context app,
            Pairing pairing,
            Dispatcher dispatcher,
            Changes changes,
            Orders orders,
            Outbox outbox,
            Link.Watched phone,
            Owner owner) {
        PowerManager power = app.getSystemService(PowerManager.class);
        this.orders = orders;
        processor = power.newWakeLock(PowerManager.PARTIAL_WAKE_LOCK, "tapwright:link");
        this.owner = owner;
        hub = pairing.hub();
        session = new Session(pairing.deviceId, Integer.MAX_VALUE);
        trees = new Trees(
                hub,
                changes,
                () -> dispatcher.dispatch("screen", Arguments.NONE, session, () -> {}),
                tree -> post("/ui-tree", tree));
        sleep = new Sleep(app);
        pulse = new Pulse(power);
        signals = new Signals(
                hub, body -> heeded(hub.post("/signals", body)), outbox, phone, pulse, sleep, () -> retreated);
        follow(pairing.forward);
    }

    void follow(Forward forward) {
        sleep.allowAlarms(!forward.isEmpty());
        signals.follow(forward);
    }

    void review() {
        pulse.nudge();
    }

    void start() {
        sleep.start();
        signals.start();
        trees.start();
        Threads.start(() -> {
            while (!hub.isClosed()) {
                if (!Threads.guard(this::poll)) {
                    hub.pause(AFTER_BUG_MS);
                }
            }
        });
    }

    void close() {
        hub.close();
        sleep.close();
        pulse.close();
        trees.watch(false);
    }

    Answer post(String path, Map<String, Object> body) {
        return heeded(hub.post(path, body));
    }

    private Answer heeded(Answer answer) {
        if (answer.rejectsToken()) {
            owner.rejected(this);
        }
        return answer;
    }

    private void poll() throws InterruptedException {
        // Only an answer shows that the link works, so the first poll, and each after a failure, asks for one at once.
        int waitSeconds = linked ? pulse.pollSeconds(WAIT_SECONDS) : 0;
        String query = "?wait=" + waitSeconds + (acks.isEmpty() ? "" : "&ack=" + String.join(",", acks));
        long sentMs = SystemClock.elapsedRealtime();
        long stirs = sleep.stirs();
        // If the connection dies in silence, no answer wakes the phone, and the socket's timeout sleeps too.
        Runnable cancel = sleep.alarm(waitSeconds * 1000L + Hub.PATIENCE_MS, () -> {
            processor.acquire(AWAKE_TO_POLL_MS);
            hub.interrupt();
        });
        Answer answer = heeded(hub.get("/pending-actions" + query, waitSeconds));
        cancel.run();
        if (!answer.isOk()) {
            retreat(answer, stirs);
            return;
        }
        // A packet wakes a sleeping phone only for a moment.
        processor.acquire(AWAKE_TO_POLL_MS);
        boolean news;
        try {
            news = take(Arguments.parse(answer.body), sentMs);
        } catch (Failure malformed) {
            retreat(new Answer("What answers at this address does not speak the hub's protocol."), stirs);
            return;
        }
        if (retreated) {
            // The outbox has been waiting for this. The hub may have restarted, and want a snapshot.
            retreated = false;
            pulse.beat();
            sleep.stir();
        }
        linked = true;
        owner.polled(this, "");
        backoff.reset();
        if (waitSeconds > 0 && !news) {
            // A hub that does not hold polls would otherwise be asked without a break.
            hub.pause(sentMs + LEAST_IDLE_POLL_MS - SystemClock.elapsedRealtime());
        }
    }

    /** Returns whether the answer held anything new. */
    private boolean take(Arguments answer, long sentMs) throws Failure {
        List<Order> delivered = new ArrayList<>();
        for (Arguments action : answer.objects("actions")) {
            delivered.add(new Order(action, sentMs));
        }
        try {
            owner.asked(this, Forward.in(answer));
        } catch (Failure malformed) {
            Log.w("Tapwright", "The hub's list of watched apps is malformed, so the last one holds", malformed);
        }
        boolean news = trees.watch(answer.has("watch") && answer.flag("watch"));
        acks.clear();
        for (Order order : delivered) {
            acks.add(order.id);
            news |= orders.take(order, this);
        }
        if (!delivered.isEmpty()) {
            processor.acquire(AWAKE_TO_ACT_MS);
        }
        return news;
    }

    private void retreat(Answer failed, long stirsBefore) throws InterruptedException {
        if (!retreated) {
            retreated = true;
            retreatedAtMs = SystemClock.elapsedRealtime();
            sleep.rouse();
        }
        linked = false;
        trees.watch(false);
        owner.polled(this, failed.trouble);
        sleep.after(failed, backoff.nextMs(failed, sleep.outageMs(retreatedAtMs)), stirsBefore, () -> true);
    }
}
