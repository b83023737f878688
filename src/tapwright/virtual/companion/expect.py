"""`expect`: whether the element that an action names is still as the client saw it."""

from dataclasses import dataclass

from tapwright.virtual.companion.messages import Arguments, Failure, wrong
from tapwright.virtual.companion.tree import Node, Screen
from tapwright.virtual.views import Point, Rect


@dataclass(frozen=True)
class Expectation:
    given: Arguments

    def delay(self, now: float) -> float:
        still = self.given.number("still_ms", 0, 1000) if "still_ms" in self.given else 0
        return still and min(still, self.given.number("seen_ms") + still - round(now * 1000)) / 1000

    def check(self, screen: Screen, point: Point | None = None) -> Node | None:
        """The node that it names, if it names one."""
        given = self.given
        if given.get("stack", str) != screen.stack:
            raise Failure("stale", "the windows have changed")
        if "window" not in given:
            return None
        bounds, labels = given.items("bounds", int), given.items("labels", str)
        names = given.get("class", str), given.get("id", str)
        flags = given.get("enabled", bool), given.get("checked", bool)
        if len(bounds) != 4:
            raise wrong("bounds")
        number = given.values["window"] if type(given.values["window"]) is int else given.get("window", str)
        window = next((window for known, window in screen.windows.items() if str(known) == str(number)), None)
        root = screen.root(window) if window else None
        nodes = list(root.walk()) if root else []
        box = Rect(*bounds)
        matches = (
            node
            for node in nodes
            if node.bounds == box
            and (node.attributes.get("class", ""), node.attributes.get("resource-id", "")) == names
            and (node.flag("enabled"), node.flag("checked")) == flags
            and node.labels == labels
        )
        if (found := next(matches, None)) is None:
            raise Failure("stale", "the element has moved or changed")
        if point and given.get("clickables", int) != sum(n.flag("clickable") and point in n.bounds for n in nodes):
            raise Failure("stale", "the element has been covered")
        return found
