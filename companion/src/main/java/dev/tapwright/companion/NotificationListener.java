package dev.tapwright.companion;

import android.service.notification.NotificationListenerService;
import android.service.notification.StatusBarNotification;
import dev.tapwright.companion.notifications.MediaWatch;

/** Lends the companion Android's means to read notifications and media sessions, for as long as it is bound. */
public final class NotificationListener extends NotificationListenerService {
    private Companion companion;
    private MediaWatch media;

    @Override
    public void onCreate() {
        super.onCreate();
        companion = Companion.of(this);
        media = new MediaWatch(this, sessions -> {
            companion.recorder.played(sessions);
            companion.changes.note();
        });
    }

    @Override
    public void onListenerConnected() {
        media.start();
        companion.listener.bind(this);
        companion.recorder.readAll();
        companion.review();
    }

    /** Android also calls this when it destroys the service. */
    @Override
    public void onListenerDisconnected() {
        companion.listener.unbind(this);
        media.stop();
        companion.review();
    }

    @Override
    public void onNotificationPosted(StatusBarNotification notification) {
        companion.recorder.posted(notification);
        companion.changes.note();
    }

    @Override
    public void onNotificationRemoved(StatusBarNotification notification) {
        companion.recorder.removed(notification);
        companion.changes.note();
    }
}
