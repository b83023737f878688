package dev.tapwright.companion.input;

import static dev.tapwright.companion.protocol.Failure.Code.BAD_REQUEST;
import static dev.tapwright.companion.protocol.Failure.Code.OUTCOME_UNKNOWN;
import static dev.tapwright.companion.protocol.Failure.Code.REFUSED;
import static dev.tapwright.companion.protocol.Failure.Code.UNSUPPORTED;

import android.os.Build;
import android.os.Bundle;
import android.os.SystemClock;
import android.view.accessibility.AccessibilityNodeInfo;
import dev.tapwright.companion.compat.Api30;
import dev.tapwright.companion.protocol.Arguments;
import dev.tapwright.companion.protocol.Failure;
import dev.tapwright.companion.screen.Expectation;
import dev.tapwright.companion.screen.Screen;

/** Fills in and submits text fields, with no keyboard. */
public final class Typing {
    private static final long UNANSWERED_MS = 4500;

    private final Screen screen;

    public Typing(Screen screen) {
        this.screen = screen;
    }

    public void setText(Arguments arguments) throws Failure, InterruptedException {
        Bundle text = new Bundle();
        text.putCharSequence(AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE, arguments.text("text"));
        Expectation expectation = new Expectation(arguments.object("expect"), null);
        if (!expectation.namesElement()) {
            throw BAD_REQUEST.because("expect must name the field and its window");
        }
        perform(screen.confirm(expectation), AccessibilityNodeInfo.ACTION_SET_TEXT, text);
    }

    public void imeAction() throws Failure, InterruptedException {
        // Android reports success on any text view, focused or not.
        AccessibilityNodeInfo field = screen.focusedField();
        if (Build.VERSION.SDK_INT < 30) {
            throw UNSUPPORTED.because("a field's Enter action needs Android 11");
        }
        if (field == null) {
            throw REFUSED.because("no text field has the focus");
        }
        perform(field, Api30.imeEnterAction(), null);
    }

    private static void perform(AccessibilityNodeInfo field, int action, Bundle arguments) throws Failure {
        long startMs = SystemClock.uptimeMillis();
        if (field.performAction(action, arguments)) {
            return;
        }
        // Android also says false when it stops waiting after 5 s, and a busy app then still does the action.
        if (SystemClock.uptimeMillis() - startMs >= UNANSWERED_MS) {
            throw OUTCOME_UNKNOWN.because("the app did not answer in time");
        }
        throw REFUSED.because("the app declined; the field may be disabled or read-only");
    }
}
