package dev.tapwright.companion;

import static dev.tapwright.companion.protocol.Failure.Code.LISTENER_OFF;
import static dev.tapwright.companion.protocol.Failure.Code.SERVICE_OFF;

import android.accessibilityservice.AccessibilityService;
import android.content.Context;
import android.os.SystemClock;
import android.service.notification.NotificationListenerService;
import dev.tapwright.companion.device.Lock;
import dev.tapwright.companion.link.Link;
import dev.tapwright.companion.protocol.Binding;
import dev.tapwright.companion.protocol.Changes;
import dev.tapwright.companion.protocol.Dispatcher;
import dev.tapwright.companion.protocol.Tokens;
import dev.tapwright.companion.screen.Screen;
import dev.tapwright.companion.server.Listener;
import dev.tapwright.companion.server.Server;
import dev.tapwright.companion.server.UnixListener;

/**
 * All that lasts as long as the process. A {@code uiautomator dump} unbinds the accessibility service for its
 * duration, and connections, tokens and remembered actions must outlive that.
 */
final class Companion {
    private static Companion instance;

    final Changes changes = new Changes();
    // Unlike uptime, this clock runs on while the phone sleeps.
    final Tokens tokens = new Tokens(SystemClock::elapsedRealtime);
    final Binding<AccessibilityService> service =
            new Binding<>(changes, SERVICE_OFF, "Tapwright is not running under Settings > Accessibility");
    final Binding<NotificationListenerService> listener =
            new Binding<>(changes, LISTENER_OFF, "Tapwright is not running under Settings > Notification access");
    final Lock lock;
    final Screen screen;
    final Link link;
    private final Server server;

    private Companion(Context app, Listener.Opener socket) {
        lock = new Lock(app, changes);
        screen = new Screen(service, lock, changes);
        Dispatcher dispatcher = new Operations(app, this).dispatcher();
        server = new Server(socket, tokens, dispatcher);
        link = new Link(app, dispatcher, changes);
        link.observe(new Notice(app)::show);
        // Android binds the service after a reboot, so no boot receiver is needed.
        link.resume();
    }

    /** Whichever component Android starts first brings the server up. */
    static synchronized Companion of(Context context) {
        if (instance == null) {
            create(context, UnixListener::new);
        }
        instance.server.listen();
        return instance;
    }

    static synchronized void create(Context context, Listener.Opener socket) {
        instance = new Companion(context.getApplicationContext(), socket);
    }
}
