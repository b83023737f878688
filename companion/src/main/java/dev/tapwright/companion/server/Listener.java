package dev.tapwright.companion.server;

import java.io.Closeable;
import java.io.IOException;

/** A listening socket. Android's local sockets are native code, so tests put loopback TCP in their place. */
public interface Listener extends Closeable {
    interface Opener {
        Listener open() throws IOException;
    }

    Peer accept() throws IOException;
}
