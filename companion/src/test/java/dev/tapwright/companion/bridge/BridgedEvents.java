package dev.tapwright.companion.bridge;

import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityManager;
import java.util.function.Consumer;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowAccessibilityManager;

/** Passes on the events that widgets send, which Robolectric only records. */
@Implements(AccessibilityManager.class)
public class BridgedEvents extends ShadowAccessibilityManager {
    public static Consumer<AccessibilityEvent> receiver = event -> {};

    @Implementation
    @Override
    protected void sendAccessibilityEvent(AccessibilityEvent event) {
        MainThread.handler().post(() -> receiver.accept(event));
    }
}
