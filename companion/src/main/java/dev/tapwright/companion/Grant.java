package dev.tapwright.companion;

import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.net.Uri;
import android.os.PowerManager;
import android.provider.Settings;
import dev.tapwright.companion.protocol.Json;

/** What the phone's owner must allow, and where. */
enum Grant {
    ACCESSIBILITY("Accessibility", "Reads the screen, taps and types.") {
        @Override
        boolean isGiven(Context context) {
            return lists(context, Settings.Secure.ENABLED_ACCESSIBILITY_SERVICES, CompanionService.class);
        }

        @Override
        Intent page(Context context) {
            return new Intent(Settings.ACTION_ACCESSIBILITY_SETTINGS);
        }
    },
    NOTIFICATIONS("Notification access", "Reads notifications and what is playing.") {
        @Override
        boolean isGiven(Context context) {
            // Android keeps this setting up to date for apps to read. Android 8.0 has no other way to ask.
            return lists(context, "enabled_notification_listeners", NotificationListener.class);
        }

        @Override
        Intent page(Context context) {
            return new Intent(Settings.ACTION_NOTIFICATION_LISTENER_SETTINGS);
        }
    },
    BATTERY("Battery exemption", "Keeps Android from pausing the companion.") {
        @Override
        boolean isGiven(Context context) {
            return context.getSystemService(PowerManager.class)
                    .isIgnoringBatteryOptimizations(context.getPackageName());
        }

        @Override
        Intent page(Context context) {
            return new Intent(Settings.ACTION_REQUEST_IGNORE_BATTERY_OPTIMIZATIONS, address(context));
        }
    };

    final String title;
    final String purpose;

    Grant(String title, String purpose) {
        this.title = title;
        this.purpose = purpose;
    }

    abstract boolean isGiven(Context context);

    abstract Intent page(Context context);

    static Uri address(Context context) {
        return Uri.fromParts("package", context.getPackageName(), null);
    }

    private static boolean lists(Context context, String setting, Class<?> service) {
        ComponentName wanted = new ComponentName(context, service);
        for (String entry : Json.text(Settings.Secure.getString(context.getContentResolver(), setting))
                .split(":")) {
            if (wanted.equals(ComponentName.unflattenFromString(entry))) {
                return true;
            }
        }
        return false;
    }
}
