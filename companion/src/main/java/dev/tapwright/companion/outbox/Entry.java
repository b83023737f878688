package dev.tapwright.companion.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import org.json.JSONObject;

/** Something to tell the hub, and when it happened. */
public final class Entry {
    final Moment moment;
    final Object app;
    final byte[] json;

    /** The content must not be empty. */
    public Entry(Moment moment, Map<String, Object> content) {
        this.moment = moment;
        app = content.get("package");
        json = new JSONObject(content).toString().getBytes(UTF_8);
    }
}
