"""Which of an app's notifications are new."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from tapwright.android.notifications import Notification
from tapwright.watch.readings import Signals

News = Literal["posted", "uncovered"] | None
"""An older notification is uncovered when the one that spoke is dismissed."""


def _mark(notification: Notification) -> str:
    """Not its time, as apps post the same words again in order to change an icon or a group."""
    return hashlib.sha256(ascii((notification.key, notification.texts)).encode()).hexdigest()[:16]


class Shade:
    """`marks` stand for those that were there last, and are None before the first look."""

    def __init__(self, marks: list[str] | None) -> None:
        self.marks = marks
        self._spoke: str | None = None

    def one_by_one(self, signals: Signals) -> Iterator[Signals]:
        """As if there had been a look after each that is new."""
        new = [one for one in signals.notifications if self.marks is not None and _mark(one) not in self.marks]
        new.sort(key=lambda one: one.updated)
        for count in range(1, len(new)):
            yield replace(signals, notifications=[one for one in signals.notifications if one not in new[count:]])
        yield signals

    def news(self, signals: Signals, speaker: Notification | None) -> News:
        before, spoke = self.marks, self._spoke
        self.marks, self._spoke = list(map(_mark, signals.notifications)), _mark(speaker) if speaker else None
        if before is None or self._spoke is None:
            return None
        return "posted" if self._spoke not in before else "uncovered" if spoke not in (None, self._spoke) else None
