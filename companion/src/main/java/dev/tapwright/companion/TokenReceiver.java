package dev.tapwright.companion;

import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import dev.tapwright.companion.protocol.Json;
import dev.tapwright.companion.protocol.Session;

/** Takes a token from the shell. The manifest keeps other senders out. */
public final class TokenReceiver extends BroadcastReceiver {
    // `am broadcast` prints 0 when nobody received it, so both answers differ from that.
    private static final int TAKEN = 7701;
    private static final int MALFORMED = 7702;
    private static final int DEFAULT_IDLE_SECONDS = 600;

    @Override
    public void onReceive(Context context, Intent intent) {
        String identity = Json.text(intent.getStringExtra("identity"));
        Session session = new Session(identity, intent.getIntExtra("idle", DEFAULT_IDLE_SECONDS));
        boolean taken = Companion.of(context).tokens.add(intent.getStringExtra("token"), session);
        setResultCode(taken ? TAKEN : MALFORMED);
    }
}
