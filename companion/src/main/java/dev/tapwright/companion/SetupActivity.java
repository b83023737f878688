package dev.tapwright.companion;

import android.app.Activity;
import android.content.ActivityNotFoundException;
import android.content.Intent;
import android.os.Build;
import android.os.Bundle;
import android.provider.Settings;
import android.widget.Button;
import android.widget.LinearLayout;
import android.widget.ScrollView;
import android.widget.TextView;
import android.widget.Toast;

/** Shows what is still to be allowed, and opens the page for each. */
public final class SetupActivity extends Activity {
    private static final String PURPOSE =
            "Lets a computer that you have allowed to debug this phone read the screen, tap and type.";
    private static final String RESTRICTED = "If a switch is greyed out as a restricted setting, open App info,"
            + " choose “Allow restricted settings” from its ⋮ menu, and try again.";

    private LinearLayout column;

    @Override
    protected void onCreate(Bundle state) {
        super.onCreate(state);
        Companion.of(this);
        column = new LinearLayout(this);
        column.setOrientation(LinearLayout.VERTICAL);
        column.setPadding(pixels(24), 0, pixels(24), pixels(24));
        ScrollView page = new ScrollView(this);
        // Android 15 draws an app under the system bars.
        page.setFitsSystemWindows(true);
        page.addView(column);
        setContentView(page);
    }

    @Override
    protected void onResume() {
        super.onResume();
        column.removeAllViews();
        addText("Tapwright", 28, 24);
        addText(PURPOSE, 16, 4);
        for (Grant grant : Grant.values()) {
            boolean given = grant.isGiven(this);
            addText(grant.title + (given ? ": on" : ": missing"), 20, 24);
            addText(grant.purpose, 16, 4);
            if (!given) {
                addButton("Turn on " + grant.title, grant.page(this));
            }
        }
        // From Android 13, an app installed from a file may have neither until the owner lifts the restriction.
        if (Build.VERSION.SDK_INT >= 33 && !(Grant.ACCESSIBILITY.isGiven(this) && Grant.NOTIFICATIONS.isGiven(this))) {
            addText(RESTRICTED, 16, 24);
            addButton("App info", new Intent(Settings.ACTION_APPLICATION_DETAILS_SETTINGS, Grant.address(this)));
        }
    }

    private void addText(String text, int size, int spaceAbove) {
        TextView view = new TextView(this);
        view.setText(text);
        view.setTextSize(size);
        view.setPadding(0, pixels(spaceAbove), 0, 0);
        column.addView(view);
    }

    private void addButton(String label, Intent page) {
        Button button = new Button(this);
        button.setText(label);
        button.setOnClickListener(view -> open(page));
        column.addView(button);
    }

    private void open(Intent page) {
        try {
            startActivity(page);
        } catch (ActivityNotFoundException missing) {
            Toast.makeText(this, "This phone has no such page. Look for it in Settings.", Toast.LENGTH_LONG)
                    .show();
        }
    }

    private int pixels(int dp) {
        return Math.round(dp * getResources().getDisplayMetrics().density);
    }
}
