"""When a watch's `end when` has held for its grace period."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tapwright.watch.model import Watch
from tapwright.watch.values import Values


@dataclass(frozen=True)
class Ended:
    """The condition held from `time`, and if `until` is finite, no longer than that."""

    time: float
    until: float = math.inf


class Ending:
    """The condition must come about: an app that was never in use ends no activity that a client logs alone."""

    def __init__(self, watch: Watch, memory: dict[str, Any]) -> None:
        self._when, self._grace = watch.end, watch.grace
        self._armed: bool = memory.get("armed", False)
        self._came: bool = memory.get("came", False)
        self._told_since: float | None = memory.get("told_since")
        self._held_since: float | None = None

    @property
    def memory(self) -> dict[str, Any]:
        return {"armed": self._armed, "came": self._came, "told_since": self._told_since}

    def disputes(self, values: Values | None) -> bool:
        return values is not None and not (self._when and self._when.holds(values))

    def told(self, values: Values | None, at: float, follows: bool, disputed_until: float) -> Iterator[Ended]:
        """The next state in the phone's own account, which can show an end that nobody was there to see."""
        since = self._told_since if follows else None
        if self._ends(values):
            self._told_since = at if since is None and follows else since
            return
        self._told_since = since
        yield from self.lasted(at, disputed_until)
        self._told_since = None

    def lasted(self, until: float, disputed_until: float) -> Iterator[Ended]:
        """The phone vouches that what it told last held until then. Whether a client was busy is for the filing."""
        if self._told_since is not None and until - (since := max(self._told_since, disputed_until)) >= self._grace:
            self._told_since = None
            yield Ended(since, until)

    @property
    def is_counting(self) -> bool:
        return self._held_since is not None

    def untold(self) -> None:
        """The phone's account has a hole."""
        self._told_since = None

    def holds(self, values: Values | None, vouched: float) -> Iterator[Ended]:
        """The state now. A grace period counts only the time that a source has vouched for."""
        if not self._ends(values):
            self._held_since = None
        elif self._held_since is None or vouched < self._held_since:
            self._held_since = vouched
        elif vouched - self._held_since >= self._grace:
            yield Ended(self._held_since)
            self._armed = self._came = False
            self._held_since = self._told_since = None

    def interrupt(self) -> None:
        """The state is stale, or a client is still logging: the grace period starts over."""
        self._held_since = None

    def _ends(self, values: Values | None) -> bool:
        # Swiping "Delivered" away does not take it back.
        holds = bool(self._when and self._when.holds(values)) or (values is None and self._came)
        self._came = holds and self._armed
        self._armed |= not holds
        return self._came
