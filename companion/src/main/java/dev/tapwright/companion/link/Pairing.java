package dev.tapwright.companion.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import android.net.Uri;
import android.util.AtomicFile;
import dev.tapwright.companion.protocol.Arguments;
import dev.tapwright.companion.protocol.Failure;
import dev.tapwright.companion.protocol.Json;
import java.io.FileOutputStream;
import java.io.IOException;
import org.json.JSONObject;

/** What the phone keeps of its hub. */
final class Pairing {
    final String address;
    final String deviceId;
    /** Empty once the hub has rejected it. */
    final String token;

    final boolean on;

    Pairing(String address, String deviceId, String token, boolean on) {
        this.address = address;
        this.deviceId = deviceId;
        this.token = token;
        this.on = on;
    }

    /** Null if there is none. */
    static Pairing read(AtomicFile file) {
        try {
            Arguments kept = Arguments.parse(file.readFully());
            return new Pairing(kept.text("address"), kept.text("device_id"), kept.text("token"), kept.flag("on"));
        } catch (IOException | Failure absent) {
            return null;
        }
    }

    void write(AtomicFile file) throws IOException {
        JSONObject kept =
                new JSONObject(Json.object("address", address, "device_id", deviceId, "token", token, "on", on));
        FileOutputStream out = file.startWrite();
        try {
            out.write(kept.toString().getBytes(UTF_8));
            file.finishWrite(out);
        } catch (IOException full) {
            file.failWrite(out);
            throw full;
        }
    }

    Pairing switched(boolean toOn) {
        return new Pairing(address, deviceId, token, toOn);
    }

    Pairing rejected() {
        return new Pairing(address, deviceId, "", false);
    }

    String host() {
        return Uri.parse(address).getHost();
    }

    Hub hub() {
        return new Hub(address + "/device/" + Uri.encode(deviceId), token);
    }
}
