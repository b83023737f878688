"""Sends the outbox and the heartbeats: "Signals" in docs/dial-in-protocol.md."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from tapwright.virtual.companion.app import LISTENER, PACKAGE, SERVICE
from tapwright.virtual.companion.messages import Json
from tapwright.virtual.companion.outbound import Outbound, pauses
from tapwright.virtual.companion.process import Process

if TYPE_CHECKING:
    from tapwright.virtual.phone import VirtualPhone

_LOOK_AGAIN = 0.25  # For what changes without the phone being held, such as a fault.
_REMEDIES = {
    "notifications": "On the phone, open Settings > Notifications > Device & app notifications, and allow Tapwright.",
    "accessibility": "On the phone, open Settings > Accessibility, and turn Tapwright on.",
    "battery": "On the phone, open Settings > Apps > Tapwright > Battery, and choose Unrestricted.",
}


class Forwarder:
    """It serves one process over one link, and ends with either."""

    def __init__(self, process: Process, hub: Outbound, post: Callable[[Json], tuple[int, Json]], retry: float) -> None:
        self._process, self._hub, self._post, self._retry = process, hub, post, retry
        self._phone, self._outbox = process.phone, process.phone.companion.outbox
        self._backoff, self._retry_at = pauses(retry), 0.0
        self._resend_backoff, self._resend_at = pauses(retry), 0.0
        self._told: Json | None = None  # The condition that the hub is known to have.
        self._told_at, self._returns = 0.0, hub.returns

    def run(self) -> None:
        while body := self._next_request():
            sent = time.monotonic()
            status, answer = self._post(body)
            with self._phone.current():
                if self._ended:
                    return
                if status == 200 and self._acknowledge(body["entries"], answer.get("ack")):
                    self._told, self._told_at = {key: body[key] for key in _condition(self._process)}, sent
                    self._backoff = pauses(self._retry)
                    self._hub.roused.set()
                    self._consider_resending(answer.get("resend") is True)
                else:
                    self._told, self._retry_at = None, time.monotonic() + next(self._backoff)

    @property
    def _ended(self) -> bool:
        return self._hub.closed.is_set() or not self._process.alive

    def _next_request(self) -> Json | None:
        with self._phone.current():
            while not self._ended:
                # Android tells an app when the network is back, and a poll's success that the hub is.
                if self._hub.offline or self._returns != self._hub.returns:
                    self._backoff, self._retry_at, self._returns = pauses(self._retry), 0.0, self._hub.returns
                if (delay := _LOOK_AGAIN if self._hub.offline else self._due() - time.monotonic()) <= 0:
                    outbox, entries = self._outbox, self._outbox.batch()
                    body = {"outbox": outbox.id, "entries": entries, "more": len(outbox) > len(entries)}
                    return {**body, "dropped": outbox.dropped, **_condition(self._process)}
                self._phone.await_use(min(delay, _LOOK_AGAIN))
        return None

    def _due(self) -> float:
        if len(self._outbox):
            return self._retry_at
        if not self._outbox.packages:
            self._told = None
            return float("inf")
        if _condition(self._process) != self._told:
            return self._retry_at
        return max(self._retry_at, self._told_at + self._outbox.heartbeat)

    def _acknowledge(self, entries: list[Json], ack: object) -> bool:
        """False if the hub took none of the entries, so that sending them again at once would loop."""
        if not entries:
            return True
        if not isinstance(ack, int) or ack < entries[0]["seq"]:
            return False
        self._outbox.acknowledge(min(ack, entries[-1]["seq"]))
        return True

    def _consider_resending(self, asked: bool) -> None:
        """The hub asks in every answer until it is content, so a request that is passed over comes again."""
        if not asked:
            self._resend_backoff, self._resend_at = pauses(self._retry), 0.0
        elif self._process.listener and not len(self._outbox) and time.monotonic() >= self._resend_at:
            self._resend_at = time.monotonic() + next(self._resend_backoff)
            self._process.recorded.clear()


def _condition(process: Process) -> Json:
    phone = process.phone
    lost = [{"name": name, "remedy": _REMEDIES[name]} for name, held in _permissions(phone).items() if not held]
    return {"listener": process.listener, "unlocked": not phone.keyguard.blocks_apps, "lost": lost}


def _permissions(phone: VirtualPhone) -> dict[str, bool]:
    return {
        "notifications": LISTENER in phone.grants.listeners,
        "accessibility": SERVICE in phone.grants.services,
        "battery": PACKAGE in phone.grants.battery_exempt,
    }
