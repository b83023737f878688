package dev.tapwright.companion.bridge;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.AccessibilityService.GestureResultCallback;
import android.accessibilityservice.AccessibilityServiceInfo;
import android.accessibilityservice.GestureDescription;
import android.os.Handler;
import android.view.KeyEvent;
import android.view.View;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.List;
import java.util.concurrent.Executor;
import org.robolectric.annotation.ClassName;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowService;

/** The system's side of an accessibility service, acting on live windows. */
@Implements(AccessibilityService.class)
public class BridgedService extends ShadowService {
    private static final String CALLBACK = "android.accessibilityservice.AccessibilityService$TakeScreenshotCallback";

    /** As a real finger on the screen does. */
    public volatile boolean cancelsGestures;

    private Display display;
    private Finger finger;
    private Camera camera;
    private volatile List<AccessibilityWindowInfo> cache;

    public void attach(Display shown) {
        display = shown;
        finger = new Finger(shown);
        camera = new Camera(shown);
    }

    /** No event empties this cache, as with an app that sends none. */
    @Implementation
    protected List<AccessibilityWindowInfo> getWindows() {
        List<AccessibilityWindowInfo> windows = cache;
        if (windows == null) {
            windows = MainThread.get(display::windows);
            cache = windows;
        }
        return windows;
    }

    @Implementation(minSdk = 33)
    protected boolean clearCache() {
        cache = null;
        return true;
    }

    @Implementation
    protected AccessibilityServiceInfo getServiceInfo() {
        return new AccessibilityServiceInfo();
    }

    @Implementation
    protected void setServiceInfo(AccessibilityServiceInfo info) {
        cache = null;
    }

    @Implementation
    protected boolean dispatchGesture(GestureDescription gesture, GestureResultCallback callback, Handler handler) {
        if (cancelsGestures) {
            return MainThread.handler().post(() -> callback.onCancelled(gesture));
        }
        return MainThread.handler().post(() -> finger.draw(gesture.getStroke(0), () -> callback.onCompleted(gesture)));
    }

    /** There is no System UI here to show recent apps or the shade. */
    @Implementation
    protected boolean performGlobalAction(int action) {
        return MainThread.get(() -> {
            View top = display.top();
            if (action == AccessibilityService.GLOBAL_ACTION_HOME) {
                display.showsApp = false;
            } else if (action == AccessibilityService.GLOBAL_ACTION_BACK && top != null) {
                top.dispatchKeyEvent(new KeyEvent(KeyEvent.ACTION_DOWN, KeyEvent.KEYCODE_BACK));
                top.dispatchKeyEvent(new KeyEvent(KeyEvent.ACTION_UP, KeyEvent.KEYCODE_BACK));
            }
            return action <= AccessibilityService.GLOBAL_ACTION_HOME;
        });
    }

    // Robolectric reads every signature here on each release, and Android 8 lacks the callback's class.
    @Implementation(minSdk = 30)
    protected void takeScreenshot(int id, Executor executor, @ClassName(CALLBACK) Object callback) {
        MainThread.handler().post(() -> camera.ofDisplay(callback));
    }

    @Implementation(minSdk = 34)
    protected void takeScreenshotOfWindow(int id, Executor executor, @ClassName(CALLBACK) Object callback) {
        MainThread.handler().post(() -> camera.ofWindow(callback));
    }
}
