package dev.tapwright.companion.bridge;

import android.view.accessibility.AccessibilityNodeInfo;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.shadows.ShadowAccessibilityNodeInfo;
import org.robolectric.util.reflector.Direct;
import org.robolectric.util.reflector.ForType;
import org.robolectric.util.reflector.Reflector;

/** Android's in-process connection never prefetches, so a caller that waits for a batch would get null. */
@Implements(AccessibilityNodeInfo.class)
public class BridgedNode extends ShadowAccessibilityNodeInfo {
    @ForType(AccessibilityNodeInfo.class)
    interface Original {
        @Direct
        AccessibilityNodeInfo getChild(int index, int prefetching);
    }

    @RealObject
    private AccessibilityNodeInfo node;

    @Implementation(minSdk = 33)
    protected AccessibilityNodeInfo getChild(int index, int prefetching) {
        return Reflector.reflector(Original.class, node).getChild(index, 0);
    }
}
