package dev.tapwright.companion.screen;

import android.view.accessibility.AccessibilityNodeInfo;
import dev.tapwright.companion.protocol.Failure;
import dev.tapwright.companion.protocol.Json;

/** Writes a look in the shape of {@code uiautomator dump --windows}, so that the computer has one parser. */
final class Xml {
    private static final String[] WINDOW_TYPES = {
        "UNKNOWN",
        "TYPE_APPLICATION",
        "TYPE_INPUT_METHOD",
        "TYPE_SYSTEM",
        "TYPE_ACCESSIBILITY_OVERLAY",
        "TYPE_SPLIT_SCREEN_DIVIDER",
        "TYPE_MAGNIFICATION_OVERLAY"
    };

    private final StringBuilder out = new StringBuilder(16 * 1024);

    private Xml() {}

    static String of(Look look) throws Failure {
        Xml xml = new Xml();
        xml.out.append("<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><displays><display id=\"0\">");
        for (int i = 0; i < look.windows.size(); i++) {
            xml.window(look.windows.get(i), i, look.rotation);
        }
        return xml.out.append("</display></displays>").toString();
    }

    /** Replaces what XML forbids: most control characters, lone surrogates, U+FFFE and U+FFFF. */
    static String legal(CharSequence source) {
        String text = Json.text(source);
        StringBuilder legal = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); ) {
            int c = text.codePointAt(i);
            i += Character.charCount(c);
            boolean control = c < ' ' && c != '\t' && c != '\n' && c != '\r';
            boolean forbidden = control || (c >= 0xd800 && c <= 0xdfff) || c == 0xfffe || c == 0xffff;
            legal.appendCodePoint(forbidden ? 0xfffd : c);
        }
        return legal.toString();
    }

    private void window(Window window, int index, int rotation) throws Failure {
        int type = window.info.getType();
        out.append("<window");
        attribute("index", index);
        attribute("title", legal(window.info.getTitle()));
        attribute("bounds", window.bounds.toShortString());
        attribute("active", window.info.isActive());
        attribute("focused", window.info.isFocused());
        attribute("id", window.id);
        attribute("layer", window.info.getLayer());
        attribute("type", WINDOW_TYPES[type > 0 && type < WINDOW_TYPES.length ? type : 0]);
        out.append('>');
        Node tree = window.tree();
        if (tree != null) {
            out.append("<hierarchy rotation=\"").append(rotation).append("\">");
            node(tree);
            out.append("</hierarchy>");
        }
        out.append("</window>");
    }

    private void node(Node node) {
        AccessibilityNodeInfo info = node.info;
        out.append("<node");
        attribute("index", node.index);
        unlessEmpty("text", node.text);
        unlessEmpty("resource-id", node.id);
        unlessEmpty("class", node.className);
        unlessEmpty("package", legal(info.getPackageName()));
        unlessEmpty("content-desc", node.description);
        unlessEmpty("hint", legal(info.getHintText()));
        unlessFalse("checkable", info.isCheckable());
        unlessFalse("checked", info.isChecked());
        unlessFalse("clickable", info.isClickable());
        attribute("enabled", info.isEnabled());
        unlessFalse("focusable", info.isFocusable());
        unlessFalse("focused", info.isFocused());
        unlessFalse("scrollable", info.isScrollable());
        unlessFalse("long-clickable", info.isLongClickable());
        unlessFalse("password", info.isPassword());
        unlessFalse("selected", info.isSelected());
        unlessFalse("editable", info.isEditable());
        attribute("showing-hint", info.isShowingHintText());
        attribute("bounds", node.bounds.toShortString());
        out.append('>');
        for (Node child : node.children) {
            node(child);
        }
        out.append("</node>");
    }

    private void unlessEmpty(String name, String value) {
        if (!value.isEmpty()) {
            attribute(name, value);
        }
    }

    private void unlessFalse(String name, boolean value) {
        if (value) {
            attribute(name, true);
        }
    }

    private void attribute(String name, Object value) {
        out.append(' ').append(name).append("=\"");
        for (char c : value.toString().toCharArray()) {
            // A parser would turn a bare tab or line break into a space.
            if (c < ' ' || c == '"' || c == '&' || c == '<' || c == '>') {
                out.append("&#").append((int) c).append(';');
            } else {
                out.append(c);
            }
        }
        out.append('"');
    }
}
