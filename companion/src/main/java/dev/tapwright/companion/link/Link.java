package dev.tapwright.companion.link;

import static dev.tapwright.companion.protocol.Failure.Code.REFUSED;

import android.content.Context;
import android.util.AtomicFile;
import android.util.Log;
import dev.tapwright.companion.link.State.Phase;
import dev.tapwright.companion.outbox.Outbox;
import dev.tapwright.companion.protocol.Changes;
import dev.tapwright.companion.protocol.Dispatcher;
import dev.tapwright.companion.protocol.Failure;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** The phone's link to a hub, as in docs/dial-in-protocol.md: whether there is one, and whether it is on. */
public final class Link {
    /** The phone, as a watch needs it. */
    public interface Watched {
        void record(Set<String> packages, Outbox outbox);

        void recordAll();

        /** A signal's {@code listener}, {@code unlocked} and {@code lost}. */
        Map<String, Object> standing();
    }

    public final Shield shield = new Shield();

    private final Context app;
    private final Dispatcher dispatcher;
    private final Changes changes;
    private final AtomicFile file;
    private final Watched phone;
    private final List<Consumer<State>> observers = new ArrayList<>();
    private Orders orders;
    private Outbox outbox;
    private Pairing pairing;
    private Introduction introduction;
    private Invitation offer;
    private Line line;
    private boolean linked;
    private String trouble = "";

    public Link(Context app, Dispatcher dispatcher, Changes changes, Watched phone) {
        this.app = app;
        this.phone = phone;
        this.dispatcher = dispatcher;
        this.changes = changes;
        // From Android 12, allowBackup="false" does not keep other folders from being copied to a new phone.
        file = new AtomicFile(new File(app.getNoBackupFilesDir(), "pairing.json"));
        outbox = new Outbox(app);
        orders = new Orders(dispatcher, shield);
        pairing = Pairing.read(file);
    }

    public synchronized void observe(Consumer<State> observer) {
        observers.add(observer);
    }

    public synchronized void forget(Consumer<State> observer) {
        observers.remove(observer);
    }

    public synchronized void announce() {
        State state = state();
        observers.forEach(observer -> observer.accept(state));
    }

    public synchronized State state() {
        boolean watching = !forward().isEmpty();
        if (introduction != null) {
            return new State(Phase.PAIRING, introduction.invitation.host, trouble, offer, watching);
        }
        if (pairing == null) {
            return new State(Phase.UNPAIRED, "", trouble, offer, watching);
        }
        Phase on = linked ? Phase.LINKED : Phase.CONNECTING;
        Phase off = pairing.rejected ? Phase.REJECTED : Phase.STOPPED;
        return new State(line == null ? off : on, pairing.host(), trouble, offer, watching);
    }

    private Forward forward() {
        return pairing != null && pairing.on ? pairing.forward : Forward.NONE;
    }

    /** The phone's standing may have changed. */
    public synchronized void review() {
        if (line != null) {
            line.review();
        }
    }

    public synchronized void offer(Invitation invitation) {
        offer = invitation;
        announce();
    }

    /** Gives the device's id. An earlier pairing rests meanwhile, and is replaced only on success. */
    public synchronized Future<String> pair(Invitation invitation, boolean cleartextChosen) throws Failure {
        if (invitation.isCleartext() && !cleartextChosen) {
            throw REFUSED.because("This address is not encrypted. Use https://, or tick the box.");
        }
        hangUp();
        Introduction attempt = new Introduction(invitation);
        introduction = attempt;
        offer = null;
        announce();
        CompletableFuture<String> deviceId = new CompletableFuture<>();
        Threads.start(() -> {
            try {
                deviceId.complete(adopt(attempt, attempt.complete(why -> struggling(attempt, why))));
            } catch (Failure failure) {
                abandon(attempt, failure.getMessage());
                deviceId.completeExceptionally(failure);
            }
        });
        return deviceId;
    }

    /** Starts if the link was left on. */
    public synchronized void resume() {
        phone.record(forward().packages, outbox);
        if (pairing != null && pairing.on && line == null) {
            line = new Line(app, pairing, dispatcher, changes, orders, outbox, phone, new Hearing());
            line.start();
            announce();
        }
    }

    public synchronized void start() {
        if (state().canStart()) {
            change(pairing.switched(true));
        }
    }

    public synchronized void stop() {
        change(pairing == null ? null : pairing.switched(false));
    }

    public synchronized void unpair() {
        change(null);
    }

    private synchronized String adopt(Introduction attempt, Pairing made) throws Failure {
        if (introduction != attempt) {
            throw REFUSED.because("The pairing was stopped on the phone.");
        }
        // Another hub may use the same ids.
        orders = new Orders(dispatcher, shield);
        change(made.isSamePlaceAs(pairing) ? made.forwarding(pairing.forward) : made);
        return made.deviceId;
    }

    private synchronized void struggling(Introduction attempt, String why) {
        if (introduction == attempt) {
            trouble = why;
            announce();
        }
    }

    private synchronized void abandon(Introduction attempt, String why) {
        if (introduction == attempt) {
            hangUp();
            trouble = why;
            resume();
            announce();
        }
    }

    private void change(Pairing next) {
        hangUp();
        // Before the pairing is saved, so that no crash can leave one hub's entries for another.
        if (next == null || !next.isSamePlaceAs(pairing)) {
            phone.record(Forward.NONE.packages, outbox);
            outbox.erase();
            outbox = new Outbox(app);
        }
        pairing = next;
        try {
            if (next == null) {
                file.delete();
            } else {
                next.write(file);
            }
        } catch (IOException full) {
            // The old file could switch a stopped link on again.
            file.delete();
            trouble = "The pairing could not be saved, and will be lost when the app restarts.";
        }
        resume();
        announce();
    }

    private void hangUp() {
        if (introduction != null) {
            introduction.cancel();
        }
        if (line != null) {
            line.close();
        }
        introduction = null;
        line = null;
        linked = false;
        trouble = "";
    }

    private final class Hearing implements Line.Owner {
        @Override
        public void polled(Line source, String why) {
            synchronized (Link.this) {
                if (source == line && (why.isEmpty() ? !linked : !why.equals(trouble))) {
                    linked = why.isEmpty();
                    trouble = why;
                    announce();
                }
            }
        }

        @Override
        public void asked(Line source, Forward forward) {
            synchronized (Link.this) {
                if (source != line || forward.isSameAs(pairing.forward)) {
                    return;
                }
                pairing = pairing.forwarding(forward);
                try {
                    pairing.write(file);
                } catch (IOException full) {
                    Log.w("Tapwright", "After a restart, the watched apps will be known only from the next poll", full);
                }
                phone.record(forward.packages, outbox);
                line.follow(forward);
                announce();
            }
        }

        @Override
        public void rejected(Line source) {
            synchronized (Link.this) {
                if (source == line) {
                    change(pairing.rejected());
                }
            }
        }
    }
}
