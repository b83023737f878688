package dev.tapwright.companion.bridge;

import android.content.res.Resources;
import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Rect;
import android.os.Build;
import android.util.DisplayMetrics;
import android.view.View;
import android.view.WindowManager;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import android.view.inspector.WindowInspector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.util.ReflectionHelpers;
import test.widgets.WidgetsActivity;

/** The window manager's part: which windows show, and in what order. For the main thread only. */
public final class Display {
    private final Map<View, Integer> ids = new WeakHashMap<>();
    private int lastId;

    /** False stands for the home screen, which has no windows here. */
    public boolean showsApp = true;

    /** The package that a window's root names. Robolectric runs one app, so it would always be the companion. */
    public String owner = WidgetsActivity.PACKAGE;

    /** Topmost last. */
    public List<View> views() {
        List<View> views = attached();
        views.removeIf(view -> !showsApp || view.getWidth() == 0 || view.getVisibility() != View.VISIBLE);
        return views;
    }

    private static List<View> attached() {
        return new ArrayList<>(Build.VERSION.SDK_INT >= 29 ? WindowInspector.getGlobalWindowViews() : roots());
    }

    /** The id of the window that was added last, even if it does not show yet, or -1. */
    public int newestId() {
        List<View> views = attached();
        return views.isEmpty() ? -1 : idOf(views.get(views.size() - 1));
    }

    private static List<View> roots() {
        Class<?> type = ReflectionHelpers.loadClass(Display.class.getClassLoader(), "android.view.WindowManagerGlobal");
        return ReflectionHelpers.getField(ReflectionHelpers.callStaticMethod(type, "getInstance"), "mViews");
    }

    public View top() {
        List<View> views = views();
        return views.isEmpty() ? null : views.get(views.size() - 1);
    }

    public int idOf(View window) {
        return ids.computeIfAbsent(window, view -> ++lastId);
    }

    static Rect boundsOf(View window) {
        int[] corner = new int[2];
        window.getLocationOnScreen(corner);
        return new Rect(corner[0], corner[1], corner[0] + window.getWidth(), corner[1] + window.getHeight());
    }

    /** A dialog takes every touch, so Android reports no window below it. */
    List<AccessibilityWindowInfo> windows() {
        View top = top();
        if (top == null) {
            return List.of();
        }
        AccessibilityWindowInfo info = AccessibilityWindowInfo.obtain();
        BridgedWindow window = Shadow.extract(info);
        window.view = top;
        window.owner = owner;
        window.bounds = boundsOf(top);
        window.setId(idOf(top));
        window.setType(AccessibilityWindowInfo.TYPE_APPLICATION);
        window.setLayer(0);
        window.setActive(true);
        window.setFocused(true);
        return List.of(info);
    }

    /** From here on, fetching children and performing actions is Android's own code. It needs Android 14. */
    static AccessibilityNodeInfo rootOf(View window, String owner) {
        if (Build.VERSION.SDK_INT < 34 || !window.isAttachedToWindow()) {
            return null;
        }
        AccessibilityNodeInfo root = window.createAccessibilityNodeInfo();
        root.setQueryFromAppProcessEnabled(window, true);
        // Only a node that came through the connection lists the children that are not important for accessibility.
        root.refresh();
        ReflectionHelpers.setField(root, "mPackageName", owner);
        return root;
    }

    boolean isSecure() {
        View top = top();
        return top != null
                && (((WindowManager.LayoutParams) top.getLayoutParams()).flags & WindowManager.LayoutParams.FLAG_SECURE)
                        != 0;
    }

    Bitmap picture() {
        DisplayMetrics size = Resources.getSystem().getDisplayMetrics();
        Bitmap picture = Bitmap.createBitmap(size.widthPixels, size.heightPixels, Bitmap.Config.ARGB_8888);
        Canvas canvas = new Canvas(picture);
        views().forEach(view -> view.draw(canvas));
        return picture;
    }
}
