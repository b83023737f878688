"""A bare client of the companion's protocol, which shares no code with the driver."""

import http.client
import itertools
import json
import re
import socket
from dataclasses import dataclass
from xml.etree import ElementTree


class Client:
    """One keep-alive connection. A reply is its JSON, with the HTTP status added as `http`."""

    def __init__(self, port, token):
        self.token = token
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=20)
        self.session = None
        self._ids = itertools.count(1)

    def close(self):
        self.connection.close()

    def request(self, method, path, body=None, **headers):
        authorization = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        self.connection.request(method, path, body, authorization | headers)
        return _read(self.connection.getresponse())

    def call(self, operation, /, **arguments):
        return self.request("POST", f"/v1/{operation}", json.dumps(arguments, ensure_ascii=False).encode())

    def stamp(self):
        """What makes the next action this client's own."""
        self.session = self.session or self.call("hello")
        return {"epoch": self.session["epoch"], "client": self.session["client"], "id": next(self._ids)}

    def act(self, operation, /, **arguments):
        """Gives the error's code, or None."""
        return self.call(operation, **self.stamp(), **arguments).get("error")

    def look(self):
        reply = self.call("screen")
        assert reply["http"] == 200, reply
        return Look(reply, ElementTree.fromstring(reply["xml"]))

    def tap(self, label):
        return self.act("gesture", **self.look().tap(label))


@dataclass
class Look:
    reply: dict
    document: ElementTree.Element

    @property
    def labels(self):
        return labels(self.document)

    def node(self, label):
        nodes = self.document.iter("node")
        found = [node for node in nodes if label in (node.get("text"), node.get("content-desc"), node.get("hint"))]
        assert found, f"no {label!r} in {self.reply['xml']}"
        return found[0]

    def expect(self, label, still_ms=0):
        node = self.node(label)
        window = next(window for window in self.document.iter("window") if node in window.iter("node"))
        x, y = centre(node)
        clickable = [bounds(other) for other in window.iter("node") if other.get("clickable") == "true"]
        return {
            "stack": self.reply["status"]["stack"],
            "seen_ms": self.reply["seen_ms"],
            "still_ms": still_ms,
            "window": window.get("id"),
            "class": node.get("class", ""),
            "id": node.get("resource-id", ""),
            "bounds": bounds(node),
            "enabled": node.get("enabled") == "true",
            "checked": node.get("checked") == "true",
            "labels": labels(node),
            "clickables": sum(left <= x < right and top <= y < bottom for left, top, right, bottom in clickable),
        }

    def tap(self, label, still_ms=0):
        """The arguments of a tap on it."""
        return {"points": [centre(self.node(label))], "duration_ms": 1, "expect": self.expect(label, still_ms)}


def labels(element):
    return [label for node in element.iter("node") for key in ("text", "content-desc") if (label := node.get(key))]


def bounds(node):
    return [int(number) for number in re.findall(r"-?\d+", node.get("bounds"))]


def centre(node):
    left, top, right, bottom = bounds(node)
    return [(left + right) // 2, (top + bottom) // 2]


def connect(port, data=b""):
    connection = socket.create_connection(("127.0.0.1", port), timeout=20)
    connection.sendall(data)
    return connection


def reply_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return _read(response)


def is_closed(connection, within=2):
    connection.settimeout(within)
    try:
        return connection.recv(1) == b""
    except OSError as error:
        return not isinstance(error, TimeoutError)


def _read(response):
    with response:
        assert not any(name.lower().startswith("access-control") for name, _ in response.getheaders())
        return json.loads(response.read()) | {"http": response.status}
