package dev.tapwright.companion.link;

import static dev.tapwright.companion.protocol.Failure.Code.REFUSED;

import android.os.Build;
import android.os.SystemClock;
import dev.tapwright.companion.protocol.Arguments;
import dev.tapwright.companion.protocol.Dispatcher;
import dev.tapwright.companion.protocol.Failure;
import dev.tapwright.companion.protocol.Json;
import java.util.Map;
import java.util.function.Consumer;

/** One attempt to trade a code for a token. */
final class Introduction {
    private static final long CODE_LIFE_MS = 600_000;

    final Invitation invitation;
    private final Hub hub;

    Introduction(Invitation invitation) {
        this.invitation = invitation;
        hub = new Hub(invitation.address, invitation.code);
    }

    void cancel() {
        hub.close();
    }

    Pairing complete(Consumer<String> onTrouble) throws Failure, InterruptedException {
        Map<String, Object> phone = Json.object("model", Build.MODEL, "android", Build.VERSION.RELEASE);
        phone.put("api", Build.VERSION.SDK_INT);
        phone.put("protocol", Dispatcher.PROTOCOL);
        long untilMs = SystemClock.elapsedRealtime() + CODE_LIFE_MS;
        Backoff backoff = new Backoff();
        Answer answer = hub.post("/pair", phone);
        while (answer.isWorthRetrying() && !hub.isClosed() && SystemClock.elapsedRealtime() < untilMs) {
            onTrouble.accept(answer.trouble);
            hub.pause(backoff.nextMs(answer));
            answer = hub.post("/pair", phone);
        }
        if (!answer.isOk()) {
            throw REFUSED.because(whyNot(answer));
        }
        return pairingIn(answer);
    }

    private static String whyNot(Answer answer) {
        if (!answer.rejectsToken()) {
            return answer.trouble;
        }
        return answer.status == 401
                ? "The code is wrong, used or too old."
                : "The hub refuses this code, or being reached by this address.";
    }

    private Pairing pairingIn(Answer answer) throws Failure {
        Failure foreign = REFUSED.because("What answers at this address does not speak the hub's protocol.");
        Pairing pairing;
        try {
            Arguments given = Arguments.parse(answer.body);
            pairing = new Pairing(invitation.address, given.text("device_id"), given.text("token"));
        } catch (Failure malformed) {
            throw foreign;
        }
        // The token goes into a header.
        if (pairing.deviceId.isEmpty() || !pairing.token.matches("[!-~]{1,1024}")) {
            throw foreign;
        }
        return pairing;
    }
}
