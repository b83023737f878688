package dev.tapwright.companion.screen;

import android.graphics.Rect;
import android.os.Build;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import dev.tapwright.companion.compat.Api33;
import dev.tapwright.companion.protocol.Failure;
import dev.tapwright.companion.protocol.Json;

/** A window during one look. Its contents are fetched when first needed, and only once. */
final class Window {
    final AccessibilityWindowInfo info;
    final String id;
    final Rect bounds = new Rect();

    private final Walk walk;
    private final WindowNotes notes;
    private boolean asked;
    private AccessibilityNodeInfo root;
    private Node tree;

    Window(AccessibilityWindowInfo info, Rect display, Walk walk, WindowNotes notes) {
        this.info = info;
        this.walk = walk;
        this.notes = notes;
        id = String.valueOf(info.getId());
        info.getBoundsInScreen(bounds);
        Node.clip(bounds, display);
    }

    boolean isApp() {
        return info.getType() == AccessibilityWindowInfo.TYPE_APPLICATION;
    }

    boolean isKeyboard() {
        return info.getType() == AccessibilityWindowInfo.TYPE_INPUT_METHOD;
    }

    /** Null for a keyboard, and for a window that gives no root. */
    AccessibilityNodeInfo root() {
        if (!asked && !isKeyboard()) {
            asked = true;
            root = Build.VERSION.SDK_INT >= 33 ? Api33.root(info) : info.getRoot();
            if (root != null && root.getPackageName() != null) {
                notes.setOwner(info.getId(), root.getPackageName().toString());
            }
        }
        return root;
    }

    Node tree() throws Failure {
        if (tree == null && root() != null) {
            tree = walk.from(root);
        }
        return tree;
    }

    /** The package, or the empty string if the window does not tell. */
    String owner() {
        if (notes.owner(info.getId()) == null) {
            root();
        }
        return Json.text(notes.owner(info.getId()));
    }
}
