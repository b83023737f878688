package test.widgets;

import android.app.Activity;
import android.app.AlertDialog;
import android.os.Bundle;
import android.text.Editable;
import android.text.TextWatcher;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import android.widget.ArrayAdapter;
import android.widget.Button;
import android.widget.EditText;
import android.widget.LinearLayout;
import android.widget.ListView;
import android.widget.Switch;
import android.widget.TextView;
import java.util.ArrayList;
import java.util.List;

/** Another app's screen, of Android's own widgets. Its ledger holds what they really received. */
public final class WidgetsActivity extends Activity {
    public static final String PACKAGE = "test.widgets";

    public final List<String> ledger = new ArrayList<>();
    private EditText name;
    private TextView outcome;
    private AlertDialog dialog;

    /** Robolectric runs one app, and views take their package from here. */
    @Override
    public String getPackageName() {
        return PACKAGE;
    }

    @Override
    protected void onCreate(Bundle state) {
        setTheme(android.R.style.Theme_Material_Light_NoActionBar);
        super.onCreate(state);
        setTitle("Widgets");
        name = nameField();
        outcome = new TextView(this);
        LinearLayout column = new LinearLayout(this);
        column.setOrientation(LinearLayout.VERTICAL);
        // Or the field would start with the focus on some releases.
        column.setFocusableInTouchMode(true);
        for (View view : List.of(name, themeSwitch(), saveButton(), outcome, rows())) {
            column.addView(view);
        }
        setContentView(column);
    }

    @Override
    protected void onDestroy() {
        if (dialog != null) {
            dialog.dismiss();
        }
        super.onDestroy();
    }

    /** A view made in code has no resource name of its own. */
    public static void giveId(View view, String id) {
        view.setAccessibilityDelegate(new View.AccessibilityDelegate() {
            @Override
            public void onInitializeAccessibilityNodeInfo(View host, AccessibilityNodeInfo info) {
                super.onInitializeAccessibilityNodeInfo(host, info);
                info.setViewIdResourceName(id);
            }
        });
    }

    private EditText nameField() {
        EditText field = new EditText(this);
        field.setHint("Name");
        field.setSingleLine();
        giveId(field, PACKAGE + ":id/name");
        field.setOnEditorActionListener((view, action, key) -> ledger.add("ime"));
        field.addTextChangedListener(new TextWatcher() {
            @Override
            public void beforeTextChanged(CharSequence text, int start, int count, int after) {}

            @Override
            public void onTextChanged(CharSequence text, int start, int before, int count) {}

            @Override
            public void afterTextChanged(Editable text) {
                ledger.add("text:" + text);
            }
        });
        return field;
    }

    private Switch themeSwitch() {
        Switch toggle = new Switch(this);
        toggle.setText("Dark theme");
        toggle.setOnCheckedChangeListener((view, checked) -> ledger.add("switch:" + checked));
        return toggle;
    }

    private Button saveButton() {
        Button button = new Button(this);
        button.setAllCaps(false);
        button.setText("Save");
        button.setOnLongClickListener(view -> ledger.add("long:" + button.getText()));
        button.setOnClickListener(view -> {
            ledger.add("click:" + button.getText());
            askToSave();
        });
        return button;
    }

    private void askToSave() {
        dialog = new AlertDialog.Builder(this)
                .setTitle("Save changes?")
                .setNegativeButton("Cancel", (shown, which) -> ledger.add("dialog:Cancel"))
                .setPositiveButton("OK", (shown, which) -> {
                    ledger.add("dialog:OK");
                    outcome.setText("Saved: " + name.getText());
                })
                .show();
        dialog.getButton(AlertDialog.BUTTON_NEGATIVE).setAllCaps(false);
    }

    private ListView rows() {
        ArrayAdapter<String> labels = new ArrayAdapter<>(this, android.R.layout.simple_list_item_1);
        for (int row = 1; row <= 50; row++) {
            labels.add("Row " + row);
        }
        ListView list = new ListView(this);
        list.setAdapter(labels);
        list.setOnItemClickListener((parent, view, position, id) -> {
            ledger.add("item:" + labels.getItem(position));
            outcome.setText("Picked: " + labels.getItem(position));
        });
        return list;
    }
}
