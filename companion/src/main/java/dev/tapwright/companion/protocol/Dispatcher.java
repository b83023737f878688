package dev.tapwright.companion.protocol;

import static dev.tapwright.companion.protocol.Failure.Code.UNKNOWN_OPERATION;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Turns an operation's name and JSON into a reply. It knows nothing of how they travel. */
public final class Dispatcher {
    public static final int PROTOCOL = 1;

    public interface Read {
        Map<String, Object> run(Arguments arguments, Session session) throws Failure, InterruptedException;
    }

    public interface Action {
        void run(Arguments arguments) throws Failure, InterruptedException;
    }

    private final Map<String, Read> reads = new HashMap<>();
    private final Map<String, Action> actions = new HashMap<>();
    private final ActionMemory memory;
    private final Supplier<Map<String, Object>> ping;

    public Dispatcher(ActionMemory memory, Supplier<Map<String, Object>> ping) {
        this.memory = memory;
        this.ping = ping;
    }

    public void read(String name, Read read) {
        reads.put(name, read);
    }

    public void action(String name, Action action) {
        actions.put(name, action);
    }

    public Reply ping() {
        return Reply.from(ping::get);
    }

    /** Blocks for as long as the operation takes, so it is not for the main thread. */
    public Reply dispatch(String name, byte[] body, Session session) {
        Read read = reads.get(name);
        Action action = actions.get(name);
        try {
            if (read == null && action == null) {
                throw UNKNOWN_OPERATION.because("this companion has no operation " + name);
            }
            Arguments arguments = new Arguments(Json.parse(body));
            if (read != null) {
                return Reply.from(() -> read.run(arguments, session));
            }
            return memory.once(arguments, () -> perform(action, arguments));
        } catch (Failure failure) {
            return Reply.of(failure);
        }
    }

    private static Reply perform(Action action, Arguments arguments) {
        return Reply.from(() -> {
            action.run(arguments);
            return Json.object();
        });
    }
}
