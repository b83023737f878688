package dev.tapwright.companion.device;

import static dev.tapwright.companion.protocol.Failure.Code.LOCKED;

import android.app.KeyguardManager;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.os.PowerManager;
import dev.tapwright.companion.protocol.Changes;
import dev.tapwright.companion.protocol.Failure;

/** Whether the screen is on and the phone unlocked. */
public final class Lock {
    private static final long KEEP_AWAKE_MS = 20_000;

    private final PowerManager power;
    private final KeyguardManager keyguard;
    private final PowerManager.WakeLock light;

    @SuppressWarnings("deprecation") // The successor of a screen wake lock is a flag on a window, and there is none.
    public Lock(Context context, Changes changes) {
        power = context.getSystemService(PowerManager.class);
        keyguard = context.getSystemService(KeyguardManager.class);
        light = power.newWakeLock(PowerManager.SCREEN_BRIGHT_WAKE_LOCK, "tapwright:run");
        light.setReferenceCounted(false);
        IntentFilter filter = new IntentFilter(Intent.ACTION_SCREEN_ON);
        filter.addAction(Intent.ACTION_SCREEN_OFF);
        BroadcastReceiver receiver = new BroadcastReceiver() {
            @Override
            public void onReceive(Context unused, Intent intent) {
                changes.note();
            }
        };
        context.registerReceiver(receiver, filter);
    }

    public boolean isAwake() {
        return power.isInteractive();
    }

    public boolean showsKeyguard() {
        return keyguard.isKeyguardLocked();
    }

    public boolean needsCredential() {
        return keyguard.isDeviceLocked();
    }

    public void requireOpen() throws Failure {
        if (!isAwake()) {
            throw LOCKED.because("the screen is off");
        }
        if (showsKeyguard() || needsCredential()) {
            throw LOCKED.because("the lock screen is up");
        }
    }

    public void keepAwake() {
        if (isAwake()) {
            light.acquire(KEEP_AWAKE_MS);
        }
    }
}
