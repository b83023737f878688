package dev.tapwright.companion;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.Notification;
import android.media.session.MediaController;
import android.media.session.PlaybackState;
import android.os.Bundle;
import android.service.notification.StatusBarNotification;
import java.io.File;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import org.json.JSONObject;
import org.junit.Test;
import org.robolectric.annotation.Config;
import org.robolectric.util.ReflectionHelpers;

public class RecordingTest extends WithWatch {
    @Test
    @Config(sdk = {26, 34})
    public void eachChangeIsAWholeSnapshotAndARepeatIsNone() throws Exception {
        // The recorder cannot get on until all of these have happened, as on a busy phone.
        synchronized (Companion.of(phone.app).recorder) {
            show("Set 1");
            assertTrue(phone.isRecording());
            show("Set 1");
            StatusBarNotification last = show("Set 2 💪");
            phone.shade.post(GYM, 2, phone.shade.notification("Record", "New best"));
            phone.shade.remove(last);
        }
        assertEquals(List.of("", "Set 1", "Set 2 💪", "Set 2 💪+New best", "New best"), texts(5));
        assertEquals(List.of(1L, 2L, 3L, 4L, 5L), seqs());
        assertEquals(GYM, hub.entries.get(4).getString("package"));
        assertEquals(
                client.call("notifications").getJSONArray("notifications").toString(),
                hub.entries.get(4).getJSONArray("notifications").toString());
    }

    @Test
    public void nothingOfAnUnwatchedAppIsWrittenOrSent() throws Exception {
        cutOff();
        phone.shade.post("test.bank", phone.shade.notification("Bank", "Balance 4711"));
        phone.shade.play("test.bank", "Balance 4711", "Bank");
        show("Set 1");
        Companion.of(phone.app).recorder.readAll();
        phone.awaitRecorded();
        StringBuilder disk = new StringBuilder();
        for (File file : phone.app.getNoBackupFilesDir().listFiles()) {
            disk.append(Files.readString(file.toPath(), ISO_8859_1));
        }
        assertTrue(disk.toString().contains("Set 1"));
        assertFalse(disk.toString().contains("Balance") || disk.toString().contains("test.bank"));
        restore();
        assertEquals(List.of("", "Set 1", "Set 1"), texts(3));
    }

    @Test
    public void aNewlyWatchedAppIsReadAndOneThatIsNoLongerWatchedIsNot() throws Exception {
        phone.shade.post("test.mail", phone.shade.notification("Mail", "Hello"));
        forward(60_000, "test.mail");
        show("Set 1");
        phone.shade.post("test.mail", phone.shade.notification("Mail", "Again"));
        quiet();
        assertFalse(texts(2).contains("Set 1"));
        assertEquals("Hello+Again", text(hub.entries.get(hub.entries.size() - 1)));
        assertTrue(text(hub.entries.get(1)).startsWith("Hello"));
    }

    @Test
    public void eachStateOfAPlayerIsRecordedAndLosingTheListenerIsNotItsEnd() throws Exception {
        MediaController session = phone.shade.play(GYM, "Warm-up", "Coach");
        entries(2);
        for (int state : List.of(PlaybackState.STATE_PAUSED, PlaybackState.STATE_PAUSED, PlaybackState.STATE_PLAYING)) {
            shadowOf(session)
                    .executeOnPlaybackStateChanged(
                            new PlaybackState.Builder().setState(state, 0, 0).build());
        }
        entries(4);
        phone.shade.reconnect();
        List<String> seen = entries(5).stream()
                .skip(1)
                .map(entry -> entry.optJSONArray("sessions").optJSONObject(0))
                .map(one -> one.optString("title") + " " + one.optInt("state"))
                .collect(Collectors.toList());
        assertEquals(List.of("Warm-up 3", "Warm-up 2", "Warm-up 3", "Warm-up 3"), seen);
    }

    @Test
    public void whatChangedWhileUnboundIsReadOnConnectingAndALateCallbackDoesNotUndoIt() {
        phone.shade.listener.onListenerDisconnected();
        StatusBarNotification earlier = phone.shade.show(GYM, 1, phone.shade.notification("Squat", "Set 1"));
        phone.shade.show(GYM, 1, phone.shade.notification("Squat", "Set 2"));
        phone.shade.listener.onListenerConnected();
        phone.shade.listener.onNotificationPosted(earlier);
        entries(2);
        show("Set 3");
        assertEquals(List.of("", "Set 2", "Set 3"), texts(3));
        assertEquals(
                List.of(false, false, true),
                entries(3).stream().map(entry -> entry.optBoolean("follows")).collect(Collectors.toList()));
    }

    @Test
    public void whatCannotBeReadCostsOnlyItself() throws Exception {
        show("Set 1");
        StatusBarNotification bad = phone.shade.show(GYM, 2, phone.shade.notification("Record", "New best"));
        bad.getNotification().extras = unreadable();
        bad.getNotification().actions =
                new Notification.Action[] {null, phone.shade.button("Share").build()};
        phone.shade.listener.onNotificationPosted(bad);
        MediaController session = phone.shade.play(GYM, "Warm-up", "Coach");
        ReflectionHelpers.setField(session.getMetadata(), "mBundle", unreadable());
        entries(4);
        phone.shade.reconnect();
        assertEquals(List.of("", "Set 1", "Set 1+", "Set 1+", "Set 1+"), texts(5));
        JSONObject last = hub.entries.get(4);
        assertEquals(
                1,
                last.getJSONArray("notifications")
                        .getJSONObject(1)
                        .getJSONArray("actions")
                        .length());
        assertEquals(3, last.getJSONArray("sessions").getJSONObject(0).getInt("state"));
        assertEquals(
                2, client.call("notifications").getJSONArray("notifications").length());
        assertEquals(1, client.call("media").getJSONArray("sessions").length());
    }

    private static Bundle unreadable() {
        Bundle bundle = new Bundle();
        ReflectionHelpers.setField(bundle, "mMap", null);
        assertThrows(RuntimeException.class, () -> bundle.getCharSequence("any"));
        return bundle;
    }

    @Test
    public void nothingIsRecordedWhileTheLinkIsStopped() {
        phone.link().stop();
        show("Set 1");
        show("Set 2");
        phone.link().start();
        phone.main.runUntil(() -> texts(1).contains("Set 2"));
        assertFalse(texts(2).contains("Set 1"));
    }

    @Test
    @Config(sdk = 35)
    public void aHiddenCodeIsForwardedAsRedacted() throws Exception {
        show("Sensitive notification content hidden");
        JSONObject shown = entries(2).get(1).getJSONArray("notifications").getJSONObject(0);
        assertTrue(shown.getBoolean("redacted") && shown.getBoolean("ongoing"));
    }
}
