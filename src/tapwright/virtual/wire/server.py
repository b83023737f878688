"""A stand-in for the adb server, so that reaching a virtual phone needs no adb binary."""

import re
import socket
import struct
from collections.abc import Mapping
from functools import partial

from tapwright.virtual.commands.properties import PRODUCT
from tapwright.virtual.phone import VirtualPhone
from tapwright.virtual.wire.listener import Listener, cut
from tapwright.virtual.wire.services import FEATURES, SERVICES, Service, Stream, find_service, read_exactly

_UNUSABLE = {
    "offline": "device offline",
    "unauthorized": "device unauthorized.\nThis adb server's $ADB_VENDOR_KEYS is not set\n"
    "Try 'adb kill-server' if that seems wrong.\nOtherwise check for a confirmation dialog on your device.",
}


class _Failure(Exception):
    pass


class AdbServer(Listener):
    def __init__(self, *phones: VirtualPhone, services: Mapping[str, Service] = SERVICES) -> None:
        super().__init__(0)
        self.phones = list(phones)
        self._services = services

    def serve(self, connection: socket.socket) -> None:
        try:
            request = _read_request(connection)
            transport = re.fullmatch(
                r"host:(?:transport:|(tport):serial:)(.+)|host:transport-any|host:(tport):any", request
            )
            if transport is None:
                connection.sendall(b"OKAY" + _counted(self._answer(request)))
                return
            phone = self._usable(transport[2])
            identifier = struct.pack("<Q", self.phones.index(phone) + 1) if transport[1] or transport[3] else b""
            connection.sendall(b"OKAY" + identifier)
            service = find_service(self._services, phone, _read_request(connection))
            if service is None:
                raise _Failure("closed")
        except _Failure as failure:
            connection.sendall(b"FAIL" + _counted(str(failure)))
            return
        connection.sendall(b"OKAY")
        service(Stream(connection.recv, connection.sendall, partial(cut, connection)))
        # Closing with input unread would reset the connection and could cost the client its reply.
        connection.shutdown(socket.SHUT_WR)
        while connection.recv(65536):
            pass

    def _answer(self, request: str) -> str:
        if request == "host:version":
            return "0029"
        if request == "host:devices":
            return "".join(f"{phone.serial}\t{phone.state}\n" for phone in self.phones)
        if request == "host:devices-l":
            return "".join(_long_listing(phone, number) for number, phone in enumerate(self.phones, 1))
        if request.startswith("host:connect:"):
            address = request.removeprefix("host:connect:")
            if any(phone.serial == address for phone in self.phones):
                return f"already connected to {address}"
            return f"failed to connect to '{address}': Connection refused"
        if query := re.fullmatch(r"(?:host-serial:(.+)|host):(features|get-state)", request):
            phone = self._usable(query[1])
            return FEATURES if query[2] == "features" else phone.state
        raise _Failure("unknown host service")

    def _usable(self, serial: str | None) -> VirtualPhone:
        phones = [phone for phone in self.phones if serial in (None, phone.serial)]
        if not phones:
            raise _Failure(f"device '{serial}' not found" if serial else "no devices/emulators found")
        if len(phones) > 1:
            raise _Failure("more than one device/emulator")
        if phones[0].state in _UNUSABLE:
            raise _Failure(_UNUSABLE[phones[0].state])
        return phones[0]


def _read_request(connection: socket.socket) -> str:
    length = read_exactly(connection.recv, 4)
    if not re.fullmatch(rb"[0-9a-fA-F]{4}", length):
        raise EOFError
    return read_exactly(connection.recv, int(length, 16)).decode(errors="surrogateescape")


def _counted(text: str) -> bytes:
    data = text.encode(errors="surrogateescape")[:0xFFFF]
    return b"%04x" % len(data) + data


def _long_listing(phone: VirtualPhone, number: int) -> str:
    name, model, device = (value.replace(" ", "_") for value in PRODUCT.values())
    details = f" product:{name} model:{model} device:{device}" if phone.state == "device" else ""
    return f"{phone.serial:22} {phone.state}{details} transport_id:{number}\n"
