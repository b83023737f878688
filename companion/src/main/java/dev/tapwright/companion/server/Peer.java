package dev.tapwright.companion.server;

import java.io.Closeable;
import java.io.IOException;

/** An accepted socket. Closing it from another thread ends a read. */
public interface Peer extends Closeable {
    int uid() throws IOException;

    /** Returns -1 at the end of the stream, and throws SocketTimeoutException if nothing comes in time. */
    int read(byte[] buffer, int timeoutMs) throws IOException;

    void write(byte[] bytes) throws IOException;

    void shutdownOutput() throws IOException;
}
