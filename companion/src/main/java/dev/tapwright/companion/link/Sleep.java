package dev.tapwright.companion.link;

import android.app.AlarmManager;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.net.ConnectivityManager;
import android.net.Network;
import android.net.NetworkCapabilities;
import android.os.PowerManager;
import android.os.SystemClock;
import android.util.Log;

/**
 * Pauses between failed requests, on a phone whose timers stand still while it sleeps. A pause ends early at a stir: a
 * sign that the next try may go better.
 */
final class Sleep {
    private static final long AWAKE_TO_TRY_MS = 3000;

    private final Context app;
    private final AlarmManager alarms;
    private final ConnectivityManager networks;
    private final PowerManager.WakeLock processor;
    private final BroadcastReceiver onScreen = new BroadcastReceiver() {
        @Override
        public void onReceive(Context unused, Intent intent) {
            stir();
        }
    };
    private final ConnectivityManager.NetworkCallback onNetwork = new ConnectivityManager.NetworkCallback() {
        private boolean validated;

        @Override
        public void onAvailable(Network network) {
            stir();
        }

        /** A sign-in at a Wi-Fi portal shows only here, among every change in the signal's strength. */
        @Override
        public void onCapabilitiesChanged(Network network, NetworkCapabilities capabilities) {
            boolean before = validated;
            validated = capabilities.hasCapability(NetworkCapabilities.NET_CAPABILITY_VALIDATED);
            if (validated && !before) {
                stir();
            }
        }
    };
    private volatile boolean mayWake;
    private boolean hearsNetwork;
    private boolean closed;
    private long stirs;
    private int pausing;

    Sleep(Context app) {
        this.app = app;
        alarms = app.getSystemService(AlarmManager.class);
        networks = app.getSystemService(ConnectivityManager.class);
        processor =
                app.getSystemService(PowerManager.class).newWakeLock(PowerManager.PARTIAL_WAKE_LOCK, "tapwright:retry");
        processor.setReferenceCounted(false);
    }

    void start() {
        app.registerReceiver(onScreen, new IntentFilter(Intent.ACTION_SCREEN_ON));
        try {
            networks.registerDefaultNetworkCallback(onNetwork);
            hearsNetwork = true;
        } catch (RuntimeException refused) {
            Log.w("Tapwright", "Changes of network will go unnoticed", refused);
        }
    }

    synchronized void close() {
        app.unregisterReceiver(onScreen);
        if (hearsNetwork) {
            networks.unregisterNetworkCallback(onNetwork);
        }
        closed = true;
        notifyAll();
    }

    /** Alarms cost battery, which only a watch is worth. */
    void allowAlarms(boolean allowed) {
        mayWake = allowed;
    }

    /** Read before a request, so that a stir while it fails is not missed. */
    synchronized long stirs() {
        return stirs;
    }

    synchronized void stir() {
        stirs++;
        rouse();
    }

    /** Has each pause look at the clock. */
    synchronized void rouse() {
        if (pausing > 0) {
            processor.acquire(AWAKE_TO_TRY_MS);
            notifyAll();
        }
    }

    /** No stir shortens a time that the hub has asked for. */
    void after(Answer failed, Backoff backoff, long stirsBefore) throws InterruptedException {
        long ms = backoff.nextMs(failed);
        long endMs = SystemClock.elapsedRealtime() + ms;
        Runnable cancel = alarm(ms, this::rouse);
        synchronized (this) {
            pausing++;
            try {
                while (ms > 0 && !closed && (stirs == stirsBefore || failed.retryAfterMs > 0)) {
                    wait(ms);
                    ms = endMs - SystemClock.elapsedRealtime();
                }
            } finally {
                pausing--;
                cancel.run();
            }
        }
    }

    /**
     * Wakes the phone for work on the main thread, and returns the way to cancel that. An inexact alarm needs no
     * permission, and Doze lets it through for an app with the battery exemption.
     */
    Runnable alarm(long inMs, AlarmManager.OnAlarmListener work) {
        if (!mayWake) {
            return () -> {};
        }
        alarms.set(AlarmManager.ELAPSED_REALTIME_WAKEUP, SystemClock.elapsedRealtime() + inMs, "tapwright", work, null);
        return () -> alarms.cancel(work);
    }
}
