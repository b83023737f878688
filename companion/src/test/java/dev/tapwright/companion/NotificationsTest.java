package dev.tapwright.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.Notification;
import android.app.RemoteInput;
import android.media.session.MediaController;
import android.media.session.PlaybackState;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONObject;
import org.junit.Test;
import org.robolectric.annotation.Config;

public class NotificationsTest extends OnPhone {
    private JSONObject first() throws Exception {
        return client.call("notifications").getJSONArray("notifications").getJSONObject(0);
    }

    private boolean isRedacted(String text) throws Exception {
        phone.shade.clear();
        phone.shade.post("test.messages", phone.shade.notification("Messages", text));
        return first().getBoolean("redacted");
    }

    @Test
    @Config(sdk = 35)
    public void androidsPlaceholderForACodeIsRedacted() throws Exception {
        assertTrue(isRedacted("Sensitive notification content hidden"));
        assertFalse(isRedacted("Your code is 123456"));
    }

    @Test
    public void nothingIsRedactedBeforeAndroid15() throws Exception {
        assertFalse(isRedacted("Sensitive notification content hidden"));
    }

    @Test
    public void whileLockedOnlyButtonsThatNeedNoUnlockWork() throws Exception {
        Notification.Builder notification = phone.shade.notification("Mail", "Hello");
        notification.addAction(phone.shade.button("Later").build());
        notification.addAction(
                phone.shade.button("Delete").setAuthenticationRequired(true).build());
        String key = phone.shade.post("test.mail", notification);
        phone.lock(true);
        phone.bind(false);

        assertTrue(first().getJSONArray("actions").getJSONObject(1).getBoolean("needs_unlock"));
        assertEquals("locked", client.act("press_notification", "key", key, "action", "Delete"));
        assertEquals("", client.act("press_notification", "key", key, "action", "Later"));
        phone.lock(false);
        assertEquals("", client.act("press_notification", "key", key, "action", "Delete"));
        phone.main.settle();
        assertEquals(List.of("notification:Later", "notification:Delete"), phone.ledger());
    }

    @Test
    public void aButtonThatWantsTextIsRefused() throws Exception {
        Notification.Action reply = phone.shade
                .button("Reply")
                .addRemoteInput(new RemoteInput.Builder("text").build())
                .build();
        String key = phone.shade.post(
                "test.mail", phone.shade.notification("Mail", "Hello").addAction(reply));
        assertEquals("refused", client.act("press_notification", "key", key, "action", "Reply"));
        phone.main.settle();
        assertEquals(List.of(), phone.ledger());
    }

    @Test
    public void textsHoldTheSubTextAndEachLine() throws Exception {
        Notification.Style lines = new Notification.InboxStyle().addLine("one").addLine("two");
        phone.shade.post(
                "test.mail",
                phone.shade.notification("Mail", "Hello").setSubText("Work").setStyle(lines));
        assertEquals(new JSONArray(List.of("Mail", "Hello", "Work", "one", "two")), first().getJSONArray("texts"));
    }

    @Test
    public void aForegroundServicesNotificationIsOngoingToo() throws Exception {
        for (int flag : List.of(
                Notification.FLAG_ONGOING_EVENT, Notification.FLAG_FOREGROUND_SERVICE, Notification.FLAG_NO_CLEAR)) {
            phone.shade.clear();
            phone.shade.post(
                    "test.mail", phone.shade.notification("Mail", "Hello").setFlag(flag, true));
            assertEquals(flag != Notification.FLAG_NO_CLEAR, first().getBoolean("ongoing"));
        }
    }

    @Test
    public void aPlayerThatPausesIsAChange() throws Exception {
        MediaController session = phone.shade.play("test.music", "Blue Harbour", "The Lanterns");
        phone.main.settle();
        long before = client.call("media").getLong("changes");
        shadowOf(session)
                .executeOnPlaybackStateChanged(new PlaybackState.Builder()
                        .setState(PlaybackState.STATE_PAUSED, 0, 0)
                        .build());
        phone.main.settle();
        JSONObject media = client.call("media");
        assertTrue(media.getLong("changes") > before);
        assertEquals(2, media.getJSONArray("sessions").getJSONObject(0).getInt("state"));
    }

    @Test
    public void withoutTheListenerNothingPassesForAnEmptyList() throws Exception {
        phone.shade.listener.onListenerDisconnected();
        assertEquals("listener_off", client.call("notifications").getString("error"));
        assertEquals("listener_off", client.call("media").getString("error"));
    }
}
