package dev.tapwright.companion.device;

import static dev.tapwright.companion.protocol.Failure.Code.NOT_FOUND;

import android.content.Intent;
import android.content.pm.PackageInfo;
import android.content.pm.PackageManager;
import android.content.pm.ResolveInfo;
import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.drawable.Drawable;
import dev.tapwright.companion.protocol.Failure;
import dev.tapwright.companion.protocol.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The installed apps. */
public final class Apps {
    private static final int ICON_PIXELS = 96;

    private final PackageManager packages;

    public Apps(PackageManager packages) {
        this.packages = packages;
    }

    public static Intent launcherIntent() {
        return new Intent(Intent.ACTION_MAIN).addCategory(Intent.CATEGORY_LAUNCHER);
    }

    public Map<String, Object> list() {
        Set<String> launchable = new HashSet<>();
        for (ResolveInfo icon : packages.queryIntentActivities(launcherIntent(), 0)) {
            launchable.add(icon.activityInfo.packageName);
        }
        List<Object> apps = new ArrayList<>();
        for (PackageInfo app : packages.getInstalledPackages(0)) {
            CharSequence label =
                    app.applicationInfo == null ? app.packageName : app.applicationInfo.loadLabel(packages);
            Map<String, Object> described = Json.object("package", app.packageName, "label", Json.text(label));
            described.put("version", Json.text(app.versionName));
            described.put("launchable", launchable.contains(app.packageName));
            apps.add(described);
        }
        return Json.object("apps", apps);
    }

    public Map<String, Object> icon(String app) throws Failure {
        try {
            Drawable icon = packages.getApplicationIcon(app);
            Bitmap picture = Bitmap.createBitmap(ICON_PIXELS, ICON_PIXELS, Bitmap.Config.ARGB_8888);
            icon.setBounds(0, 0, ICON_PIXELS, ICON_PIXELS);
            icon.draw(new Canvas(picture));
            return Png.reply(picture);
        } catch (PackageManager.NameNotFoundException missing) {
            throw NOT_FOUND.because(app + " is not installed");
        }
    }
}
