package dev.tapwright.companion;

import android.app.Service;
import android.content.Intent;
import android.os.IBinder;

/** Does no work. It has Android keep the process, and bring it back, even when neither other service is bound. */
public final class WatchService extends Service {
    @Override
    public int onStartCommand(Intent intent, int flags, int startId) {
        Companion.of(this).foreground.started(this, startId);
        return START_STICKY;
    }

    @Override
    public void onDestroy() {
        Companion.of(this).foreground.destroyed(this);
        super.onDestroy();
    }

    @Override
    public IBinder onBind(Intent intent) {
        return null;
    }
}
