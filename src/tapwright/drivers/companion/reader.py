"""Reading the screen through the companion, and through one dump where Android hides things from it."""

from dataclasses import dataclass, replace
from typing import Any

from tapwright.android.lock import Lock
from tapwright.android.system_ui import SYSTEM_UI, is_system_dialog
from tapwright.clock import Clock
from tapwright.drivers.adb.driver import AdbDriver
from tapwright.drivers.companion.client import Client, Declined
from tapwright.drivers.protocol import NO_TREE, Look, Status
from tapwright.errors import DumpError
from tapwright.geometry import Point, Rect
from tapwright.screen.dump import parse_dump
from tapwright.screen.tree import Node, Screen

STILL_MS = 50
"""How long a target must have kept its place: three frames, so that anything that slides has moved."""

_REREAD = 0.5  # seconds; some apps change without sending an event
_LEAST_GAP = 0.03  # between reads of a screen that never rests
_HIDES_FROM_API = 34
_TREELESS = 1.5  # seconds after which a window with no tree is no longer just on its way
_FRESH, _LONGEST_KEPT = 2.0, 8.0  # seconds for which a dump may aim a touch, and for which it may answer a wait
_HIDDEN = "if you can see it, the app hides it from the companion: use `--driver adb`"


@dataclass(frozen=True)
class _Dumped:
    """`outward` is what the companion itself saw, and `look` what stands for it until then or for `serves` seconds."""

    outward: object
    look: Look
    at: float
    serves: float


class Reader:
    def __init__(self, client: Client, adb: AdbDriver | None, api: int, clock: Clock) -> None:
        self._client, self._adb, self._api, self._clock = client, adb, api, clock
        self._stamp: dict[str, Any] = {}
        self._read_at = float("-inf")
        self._treeless: tuple[int, float] | None = None
        self._dumped: _Dumped | None = None
        self._stack: object = None
        self.by_dump = False
        """Whether the last look came from a dump. Android 17 drops the companion's gestures on such a screen."""

    def status(self) -> Status:
        status = self._client.read("status")["status"]
        self._stack = status["stack"]
        return _status(status)

    def wait_for_change(self, seconds: float) -> None:
        seconds, start = min(seconds, _REREAD), self._clock.now()
        self._client.read("wait", since=self._client.changes, timeout_ms=max(round(seconds * 1000), 1))
        self._clock.sleep(min(self._read_at + _LEAST_GAP, start + seconds) - self._clock.now())

    def wait_for_signal(self, seconds: float) -> None:
        # Without the listener no event tells of media or notifications, and each poll is a dumpsys.
        due = self._clock.now() + (min(seconds, _LEAST_GAP) if self._client.hello.get("listener") else seconds)
        self.wait_for_change(seconds)
        self._clock.sleep(due - self._clock.now())

    @property
    def outdated(self) -> bool:
        return self.by_dump and self._dumped is not None and self._clock.now() - self._dumped.at > _FRESH

    def touched(self) -> None:
        self._dumped = None

    def look(self) -> Look:
        look = self._own_look()
        self.by_dump = False
        if self._adb is None or not look.status.awake or look.status.lock is not Lock.UNLOCKED:
            return look
        kept = self._dumped if self._dumped and self._dumped.outward == _outward(look) else None
        if kept and self._clock.now() - kept.at < kept.serves:
            return self._standing_for(look, kept.look)
        front = look.screen.package if look.screen else None
        if front == SYSTEM_UI or self._stays_treeless(look):
            # Only the window manager can name a fingerprint prompt whose views are hidden.
            if look.status.needs_owner or self._adb.status().needs_owner:
                return replace(look, status=replace(look.status, needs_owner=True))
        elif not (front and is_system_dialog(front)):
            return look
        if self._api < _HIDES_FROM_API:
            return look
        return self._dump(self._adb, look, min(2 * kept.serves, _LONGEST_KEPT) if kept else _FRESH)

    def _dump(self, adb: AdbDriver, before: Look, serves: float) -> Look:
        """Hidden views change without a sign, so it is taken again; ever less often, as each unbinds the companion."""
        dumped = adb.look()
        own = self._own_look()  # waits for the rebind
        if (
            dumped.status.foreground != own.status.foreground
            and own.screen
            and not is_system_dialog(own.screen.package)
        ):
            return own
        if own.screen and before.screen and own.screen.shape != before.screen.shape:
            dumped = Look(own.status, None, "it changed while it was being read")
        if dumped.problem == NO_TREE:
            serves = float("inf")  # a game: another dump would find no more
        self._dumped = _Dumped(_outward(own), dumped, self._clock.now(), serves)
        return self._standing_for(own, dumped)

    def _standing_for(self, own: Look, dumped: Look) -> Look:
        self.by_dump = dumped.screen is not None
        # The shade seldom rests for a dump, and hides little. A dialog without its buttons would be a false picture.
        if not self.by_dump and (own.screen is None or own.screen.package == SYSTEM_UI):
            return own
        return replace(dumped, status=own.status)

    def _stays_treeless(self, look: Look) -> bool:
        if look.problem != NO_TREE:
            self._treeless = None
        elif self._treeless is None or self._treeless[0] != look.status.stack:
            self._treeless = (look.status.stack, self._clock.now())
        return self._treeless is not None and self._clock.now() - self._treeless[1] >= _TREELESS

    def _own_look(self) -> Look:
        try:
            reply = self._client.read("screen")
        except Declined as declined:
            return Look(self.status(), None, declined.reason)
        finally:
            self._read_at = self._clock.now()
        status = _status(reply["status"])
        self._stack = reply["status"]["stack"]
        self._stamp = {"stack": self._stack, "seen_ms": reply["seen_ms"]}
        try:
            screen = Screen(parse_dump(reply["xml"].encode("utf-8", "replace")).windows, status.display)
        except DumpError as error:
            return Look(status, None, error.message)
        caveat = _HIDDEN if self._api >= _HIDES_FROM_API else ""
        return Look(status, screen, still=False, caveat=caveat) if screen.has_tree else Look(status, None, NO_TREE)

    def expectation(self, target: Node | None, point: Point | None = None) -> dict[str, Any]:
        """What the phone must still find before it acts."""
        if target is None:
            return {} if self._stack is None else {"expect": {"stack": self._stack}}
        labels = [label for n in target.subtree() for key in ("text", "content-desc") if (label := n.element.get(key))]
        expect = self._stamp | {
            "still_ms": STILL_MS if point else 0,
            "window": int(target.window.id),
            "class": target.element.get("class", ""),
            "id": target.id,
            "bounds": target.bounds,
            "enabled": target.enabled,
            "checked": target.checked,
            "labels": labels,
        }
        if point:
            expect["clickables"] = sum(node.bounds.holds(point) for node in target.root.clickables())
        return {"expect": expect}


def _outward(look: Look) -> object:
    return look.status, look.screen and look.screen.shape


def _status(status: dict[str, Any]) -> Status:
    return Status(
        awake=bool(status["awake"]),
        lock=Lock.SECURE if status["device_locked"] else Lock.SWIPE if status["keyguard"] else Lock.UNLOCKED,
        needs_owner=bool(status["prompt"]),
        foreground=status["foreground"],
        focus=status["focus"],
        keyboard=bool(status["keyboard"]),
        secure=False,
        display=Rect(0, 0, *status["display"]),
        stack=hash(status["stack"]),
    )
