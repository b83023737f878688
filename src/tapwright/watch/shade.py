"""Which of an app's notifications are new."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

from tapwright.android.notifications import Notification
from tapwright.watch.readings import Signals

News = Literal["posted", "uncovered"] | None
"""An older notification is uncovered when the one that spoke is dismissed."""


def _mark(notification: Notification) -> str:
    """Not its time, as apps post the same words again in order to change an icon or a group."""
    return hashlib.sha256(ascii((notification.key, notification.texts)).encode()).hexdigest()[:16]


class Shade:
    """It knows by their marks those that were there last, and which of them lay under the one that spoke."""

    def __init__(self, memory: dict[str, Any]) -> None:
        self.marks: list[str] | None = memory.get("marks")
        self.under: list[str] = memory.get("under", [])

    def one_by_one(self, signals: Signals) -> Iterator[Signals]:
        """As if there had been a look after each that is new."""
        new = [one for one in signals.notifications if self.marks is not None and _mark(one) not in self.marks]
        new.sort(key=lambda one: one.updated)
        for count in range(1, len(new)):
            yield replace(signals, notifications=[one for one in signals.notifications if one not in new[count:]])
        yield signals

    def news(self, signals: Signals, speaker: Notification | None) -> News:
        before, under = self.marks, self.under
        self.marks = list(map(_mark, signals.notifications))
        older = (one for one in signals.notifications if speaker and one != speaker and one.updated <= speaker.updated)
        self.under = sorted(map(_mark, older))
        if speaker is None:
            return None
        if _mark(speaker) in under:
            return "uncovered"
        return "posted" if before is not None and _mark(speaker) not in before else None
