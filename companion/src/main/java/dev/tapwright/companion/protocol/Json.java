package dev.tapwright.companion.protocol;

import static dev.tapwright.companion.protocol.Failure.Code.BAD_REQUEST;

import android.util.JsonReader;
import android.util.JsonToken;
import java.io.IOException;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** JSON as maps and lists. It is read with JsonReader, because org.json takes malformed text and has no depth limit. */
public final class Json {
    private static final int MAX_DEPTH = 16;

    private Json() {}

    /** Takes keys and values in turn. A value may be null. */
    public static Map<String, Object> object(Object... pairs) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            object.put((String) pairs[i], pairs[i + 1]);
        }
        return object;
    }

    /** Android gives null for text that is not there, where the protocol has the empty string. */
    public static String text(CharSequence text) {
        return text == null ? "" : text.toString();
    }

    static Map<String, Object> parse(byte[] body) throws Failure {
        try {
            String text = StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(body))
                    .toString();
            JsonReader reader = new JsonReader(new StringReader(text));
            Map<String, Object> object = readObject(reader, 1);
            if (reader.peek() != JsonToken.END_DOCUMENT) {
                throw new IOException("more follows the object");
            }
            return object;
        } catch (IOException | IllegalStateException | NumberFormatException malformed) {
            // The parser's own message can quote the body, which may hold a password.
            throw BAD_REQUEST.because("the body is not one JSON object in UTF-8");
        }
    }

    private static Map<String, Object> readObject(JsonReader reader, int depth) throws IOException, Failure {
        Map<String, Object> object = new LinkedHashMap<>();
        reader.beginObject();
        while (reader.hasNext()) {
            object.put(reader.nextName(), readValue(reader, depth + 1));
        }
        reader.endObject();
        return object;
    }

    private static List<Object> readArray(JsonReader reader, int depth) throws IOException, Failure {
        List<Object> array = new ArrayList<>();
        reader.beginArray();
        while (reader.hasNext()) {
            array.add(readValue(reader, depth + 1));
        }
        reader.endArray();
        return array;
    }

    private static Object readValue(JsonReader reader, int depth) throws IOException, Failure {
        JsonToken next = reader.peek();
        if (next == JsonToken.BEGIN_OBJECT || next == JsonToken.BEGIN_ARRAY) {
            if (depth > MAX_DEPTH) {
                throw BAD_REQUEST.because("the JSON is nested more than " + MAX_DEPTH + " deep");
            }
            return next == JsonToken.BEGIN_OBJECT ? readObject(reader, depth) : readArray(reader, depth);
        }
        if (next == JsonToken.BOOLEAN) {
            return reader.nextBoolean();
        }
        if (next == JsonToken.NULL) {
            reader.nextNull();
            return null;
        }
        return next == JsonToken.NUMBER ? number(reader.nextString()) : reader.nextString();
    }

    private static Object number(String text) {
        try {
            return Long.valueOf(text);
        } catch (NumberFormatException notWhole) {
            return Double.valueOf(text);
        }
    }
}
