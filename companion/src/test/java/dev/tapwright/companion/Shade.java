package dev.tapwright.companion;

import static org.robolectric.Shadows.shadowOf;

import android.app.Application;
import android.app.Notification;
import android.app.PendingIntent;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.media.MediaMetadata;
import android.media.session.MediaController;
import android.media.session.MediaSession;
import android.media.session.MediaSessionManager;
import android.media.session.PlaybackState;
import android.os.Process;
import android.service.notification.StatusBarNotification;
import java.util.function.Consumer;
import org.robolectric.Robolectric;

/** Other apps' notifications and media sessions, and the bound listener that is told of them. */
final class Shade {
    private static final String PRESS = "test.widgets.PRESS";

    NotificationListener listener;
    private final Application app;
    private int lastId;
    private long lastPostMs = System.currentTimeMillis();

    Shade(Application app, Consumer<String> ledger) {
        this.app = app;
        listener = Robolectric.setupService(NotificationListener.class);
        listener.onListenerConnected();
        BroadcastReceiver presses = new BroadcastReceiver() {
            @Override
            public void onReceive(Context context, Intent intent) {
                ledger.accept("notification:" + intent.getStringExtra("title"));
            }
        };
        app.registerReceiver(presses, new IntentFilter(PRESS), Context.RECEIVER_EXPORTED);
    }

    Notification.Builder notification(String title, String text) {
        return new Notification.Builder(app, "tests").setContentTitle(title).setContentText(text);
    }

    Notification.Action.Builder button(String title) {
        Intent press = new Intent(PRESS).putExtra("title", title);
        return new Notification.Action.Builder(
                null, title, PendingIntent.getBroadcast(app, ++lastId, press, PendingIntent.FLAG_IMMUTABLE));
    }

    /** Returns its key. */
    String post(String owner, Notification.Builder notification) {
        return post(owner, ++lastId, notification).getKey();
    }

    /** Replaces the owner's notification of that id. */
    StatusBarNotification post(String owner, int id, Notification.Builder notification) {
        StatusBarNotification posted = show(owner, id, notification);
        listener.onNotificationPosted(posted);
        return posted;
    }

    /** The listener is not told. */
    @SuppressWarnings("deprecation") // Its only public constructor.
    StatusBarNotification show(String owner, int id, Notification.Builder notification) {
        StatusBarNotification posted = new StatusBarNotification(
                owner, owner, id, null, 0, 0, 0, notification.build(), Process.myUserHandle(), ++lastPostMs);
        listener.cancelNotification(posted.getKey());
        shadowOf(listener).addActiveNotification(posted);
        return posted;
    }

    void remove(StatusBarNotification posted) {
        listener.cancelNotification(posted.getKey());
        listener.onNotificationRemoved(posted);
    }

    /** Like Android, it makes a new listener for a new process, which finds what was showing. */
    void reconnect() {
        StatusBarNotification[] showing = listener.getActiveNotifications();
        listener.onListenerDisconnected();
        listener.cancelAllNotifications();
        listener = Robolectric.setupService(NotificationListener.class);
        for (StatusBarNotification posted : showing) {
            shadowOf(listener).addActiveNotification(posted);
        }
        listener.onListenerConnected();
    }

    MediaController play(String owner, String title, String artist) {
        MediaController session = new MediaController(app, new MediaSession(app, "tests").getSessionToken());
        shadowOf(session).setPackageName(owner);
        shadowOf(session)
                .setPlaybackState(new PlaybackState.Builder()
                        .setState(PlaybackState.STATE_PLAYING, 0, 1)
                        .build());
        shadowOf(session)
                .setMetadata(new MediaMetadata.Builder()
                        .putString(MediaMetadata.METADATA_KEY_TITLE, title)
                        .putString(MediaMetadata.METADATA_KEY_ARTIST, artist)
                        .build());
        shadowOf(app.getSystemService(MediaSessionManager.class)).addController(session);
        return session;
    }

    void clear() {
        listener.cancelAllNotifications();
        shadowOf(app.getSystemService(MediaSessionManager.class)).clearControllers();
    }
}
