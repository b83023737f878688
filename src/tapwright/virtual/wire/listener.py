"""A loopback listener that serves each connection on a thread and leaves nothing behind."""

import socket
import threading
from contextlib import suppress
from typing import Self


class Listener:
    def __init__(self, port: int) -> None:
        self.port = port
        self._closing = False
        self._connections: dict[threading.Thread, socket.socket] = {}

    def serve(self, connection: socket.socket) -> None:
        raise NotImplementedError

    def __enter__(self) -> Self:
        self._socket = socket.create_server(("127.0.0.1", self.port))
        self.port = self._socket.getsockname()[1]
        self._closing = False
        self._acceptor = threading.Thread(target=self._accept, name="virtual-phone-listener", daemon=True)
        self._acceptor.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing = True
        # A connection is the one way to end a blocked accept() on every platform.
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            self._acceptor.join()
        self._socket.close()
        for thread, connection in self._connections.items():
            cut(connection)
            thread.join()

    def _accept(self) -> None:
        while True:
            try:
                connection, _ = self._socket.accept()
            except ConnectionAbortedError:
                continue
            if self._closing:
                connection.close()
                return
            thread = threading.Thread(target=self._run, args=(connection,), name="virtual-phone-client", daemon=True)
            self._connections = {old: its for old, its in self._connections.items() if old.is_alive()}
            self._connections[thread] = connection
            thread.start()

    def _run(self, connection: socket.socket) -> None:
        with connection, suppress(OSError, EOFError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.serve(connection)


def cut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
