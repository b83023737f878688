package dev.tapwright.companion.notifications;

import android.content.ComponentName;
import android.content.Context;
import android.media.MediaMetadata;
import android.media.session.MediaController;
import android.media.session.MediaSessionManager;
import android.media.session.MediaSessionManager.OnActiveSessionsChangedListener;
import android.media.session.PlaybackState;
import android.util.Log;
import dev.tapwright.companion.protocol.Changes;
import java.util.ArrayList;
import java.util.List;

/** Counts changes to media sessions. For the main thread only. */
public final class MediaWatch extends MediaController.Callback {
    private final Context listener;
    private final Changes changes;
    private final List<MediaController> watched = new ArrayList<>();
    private final OnActiveSessionsChangedListener onSessions = this::watch;

    public MediaWatch(Context listener, Changes changes) {
        this.listener = listener;
        this.changes = changes;
    }

    public void start() {
        try {
            manager().addOnActiveSessionsChangedListener(onSessions, new ComponentName(listener, listener.getClass()));
            watch(Media.sessions(listener));
        } catch (SecurityException revoked) {
            Log.w("Tapwright", "Notification access ended as the listener connected", revoked);
        }
    }

    public void stop() {
        manager().removeOnActiveSessionsChangedListener(onSessions);
        watch(null);
    }

    private MediaSessionManager manager() {
        return listener.getSystemService(MediaSessionManager.class);
    }

    private void watch(List<MediaController> sessions) {
        watched.forEach(session -> session.unregisterCallback(this));
        watched.clear();
        if (sessions != null) {
            watched.addAll(sessions);
        }
        watched.forEach(session -> session.registerCallback(this));
        changes.note();
    }

    @Override
    public void onPlaybackStateChanged(PlaybackState state) {
        changes.note();
    }

    @Override
    public void onMetadataChanged(MediaMetadata metadata) {
        changes.note();
    }
}
