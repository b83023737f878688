package dev.tapwright.companion.bridge;

import android.graphics.Rect;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowAccessibilityWindowInfo;

/** A window whose root is a live view. */
@Implements(AccessibilityWindowInfo.class)
public class BridgedWindow extends ShadowAccessibilityWindowInfo {
    View view;
    String owner;
    Rect bounds;

    @Implementation
    @Override
    protected void getBoundsInScreen(Rect out) {
        out.set(bounds);
    }

    @Implementation
    @Override
    protected AccessibilityNodeInfo getRoot() {
        return MainThread.get(() -> Display.rootOf(view, owner));
    }

    @Implementation(minSdk = 33)
    protected AccessibilityNodeInfo getRoot(int prefetching) {
        return getRoot();
    }
}
