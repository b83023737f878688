package dev.tapwright.companion.bridge;

import dev.tapwright.companion.server.Listener;
import dev.tapwright.companion.server.Peer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Loopback TCP in place of the Unix socket. */
public final class TcpListener implements Listener {
    /** What the next connection's peer is said to be. */
    public volatile int peerUid = 2000;

    private final ServerSocket server;

    public TcpListener() throws IOException {
        server = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
    }

    public int port() {
        return server.getLocalPort();
    }

    @Override
    public Peer accept() throws IOException {
        Socket socket = server.accept();
        socket.setTcpNoDelay(true);
        int uid = peerUid;
        return new Peer() {
            @Override
            public int uid() {
                return uid;
            }

            @Override
            public int read(byte[] buffer, int timeoutMs) throws IOException {
                socket.setSoTimeout(timeoutMs);
                return socket.getInputStream().read(buffer);
            }

            @Override
            public void write(byte[] bytes) throws IOException {
                socket.getOutputStream().write(bytes);
            }

            @Override
            public void shutdownOutput() throws IOException {
                socket.shutdownOutput();
            }

            @Override
            public void close() throws IOException {
                socket.close();
            }
        };
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
