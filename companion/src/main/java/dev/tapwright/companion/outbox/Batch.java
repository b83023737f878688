package dev.tapwright.companion.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapwright.companion.protocol.Json;
import java.io.ByteArrayOutputStream;
import java.util.Map;
import org.json.JSONObject;

/** The oldest entries, as one request. Their JSON is spliced in, since parsing it again would slow a backlog down. */
public final class Batch {
    public static final int MAX_ENTRIES = 500;

    static final int MAX_BYTES = 1 << 20;
    private static final int ROOM_FOR_OTHER_KEYS = 4096;

    public final String outbox;
    private final long dropped;
    private final int waiting;
    private final ByteArrayOutputStream entries = new ByteArrayOutputStream();
    private int size;
    private long firstSeq;
    private long lastSeq;

    Batch(String outbox, long dropped, int waiting) {
        this.outbox = outbox;
        this.dropped = dropped;
        this.waiting = waiting;
    }

    public int size() {
        return size;
    }

    /** 0 if there is none. */
    public long firstSeq() {
        return firstSeq;
    }

    /** 0 if there is none. */
    public long lastSeq() {
        return lastSeq;
    }

    /** Returns false if there is no room. There always is for one. */
    boolean add(long seq, long ageMs, byte[] json) {
        byte[] head = ((size == 0 ? "" : ",") + "{\"seq\":" + seq + ",\"age_ms\":" + ageMs + ",").getBytes(UTF_8);
        if (size > 0 && entries.size() + head.length + json.length > MAX_BYTES - ROOM_FOR_OTHER_KEYS) {
            return false;
        }
        entries.write(head, 0, head.length);
        entries.write(json, 1, json.length - 1);
        firstSeq = size++ == 0 ? seq : firstSeq;
        lastSeq = seq;
        return true;
    }

    public byte[] body(Map<String, Object> otherKeys) {
        Map<String, Object> keys = Json.object("outbox", outbox, "more", waiting > size, "dropped", dropped);
        keys.putAll(otherKeys);
        String rest = new JSONObject(keys).toString().substring(1);
        return ("{\"entries\":[" + new String(entries.toByteArray(), UTF_8) + "]," + rest).getBytes(UTF_8);
    }
}
