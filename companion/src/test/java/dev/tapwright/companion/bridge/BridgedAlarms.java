package dev.tapwright.companion.bridge;

import android.app.AlarmManager;
import android.os.Handler;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowAlarmManager;

/** Can refuse an exact alarm, as Android 12 does for an app without the battery exemption. */
@Implements(AlarmManager.class)
public class BridgedAlarms extends ShadowAlarmManager {
    public volatile boolean refusesExact;

    @Implementation
    @Override
    protected void setExact(int type, long atMs, String tag, AlarmManager.OnAlarmListener work, Handler handler) {
        if (refusesExact) {
            throw new SecurityException("no exact alarms");
        }
        super.setExact(type, atMs, tag, work, handler);
    }
}
