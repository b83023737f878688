package dev.tapwright.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.Application;
import android.content.Intent;
import android.os.PowerManager;
import android.provider.Settings;
import android.widget.TextView;
import dev.tapwright.companion.bridge.TcpListener;
import java.io.IOException;
import java.util.List;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.android.controller.ActivityController;
import org.robolectric.annotation.Config;
import org.robolectric.shadows.ShadowToast;

@RunWith(RobolectricTestRunner.class)
@Config(sdk = {26, 34})
public class SetupTest {
    private final Application app = RuntimeEnvironment.getApplication();
    private TcpListener socket;
    private ActivityController<SetupActivity> screen;

    @Before
    public void open() throws IOException {
        socket = new TcpListener();
        Companion.create(app, () -> socket);
        screen = Robolectric.buildActivity(SetupActivity.class).setup();
    }

    @After
    public void close() throws IOException {
        screen.close();
        socket.close();
    }

    private TextView find(String label) {
        return Phone.find(screen.get().getWindow().getDecorView(), label);
    }

    private Intent press(String label) {
        find(label).performClick();
        return shadowOf(app).getNextStartedActivity();
    }

    @Test
    public void eachMissingGrantOpensItsPage() {
        assertEquals(
                Settings.ACTION_ACCESSIBILITY_SETTINGS,
                press("Turn on Accessibility").getAction());
        assertEquals(
                Settings.ACTION_NOTIFICATION_LISTENER_SETTINGS,
                press("Turn on Notification access").getAction());
        Intent battery = press("Turn on Battery exemption");
        assertEquals(Settings.ACTION_REQUEST_IGNORE_BATTERY_OPTIMIZATIONS, battery.getAction());
        assertEquals("package:dev.tapwright.companion", battery.getDataString());
    }

    @Test
    public void whatWasGrantedMeanwhileShowsOnReturn() {
        screen.pause();
        Settings.Secure.putString(
                app.getContentResolver(),
                Settings.Secure.ENABLED_ACCESSIBILITY_SERVICES,
                "other.app/.Reader:dev.tapwright.companion/.CompanionService");
        Settings.Secure.putString(
                app.getContentResolver(), "enabled_notification_listeners", "other.app/.NotificationListener");
        shadowOf(app.getSystemService(PowerManager.class)).setIgnoringBatteryOptimizations(app.getPackageName(), true);
        screen.resume();
        for (String line : List.of("Accessibility: on", "Notification access: missing", "Battery exemption: on")) {
            assertNotNull(line, find(line));
        }
        assertNull(find("Turn on Accessibility"));
    }

    @Test
    public void restrictedSettingsAreExplainedFromAndroid13() {
        assertEquals(RuntimeEnvironment.getApiLevel() >= 33, find("App info") != null);
    }

    @Test
    public void aPageThatThePhoneLacksIsExplained() {
        shadowOf(app).checkActivities(true);
        find("Turn on Battery exemption").performClick();
        assertTrue(ShadowToast.getTextOfLatestToast().contains("no such page"));
    }
}
