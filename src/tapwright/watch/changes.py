"""From states to what happened: events, triggers, and the end of an activity.

The phone's own account can arrive hours late, after other sources have moved on. So it is kept as a track of its own,
and each state is compared with the latest before it on either track.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from tapwright.watch.events import PHONE, Event, new_id
from tapwright.watch.model import Trigger, Watch
from tapwright.watch.values import Values

_KEPT = 200
_FORGOTTEN = 6 * 3600.0


@dataclass(frozen=True)
class Moment:
    """The app showed `values`, or nothing, from `time` and at least `until`."""

    time: float
    values: Values | None
    until: float


@dataclass(frozen=True)
class Fired:
    trigger: Trigger
    time: float
    before: Values | None
    after: Values | None


@dataclass(frozen=True)
class Ended:
    time: float


Happening = Event | Fired | Ended


class Changes:
    """`memory` is what an earlier one had. `dirty` is set whenever that is worth storing again."""

    def __init__(self, watch: Watch, memory: dict[str, Any]) -> None:
        self._watch = watch
        conditions = [*(one.when for one in watch.triggers), *(one.when for one in watch.events.values()), watch.end]
        self._tracked = {name for one in conditions if one for name in one.names}
        self._tracked |= {name for one in watch.events.values() for name in one.fields}
        self._told = Moment(**memory["told"]) if memory.get("told") else None
        self._seen = deque((Moment(**one) for one in memory.get("seen", ())), _KEPT)
        self._armed: bool = memory.get("armed", False)
        self._quiet_since: float | None = memory.get("quiet_since")
        self._held_since: float | None = None
        self.dirty = False

    @property
    def memory(self) -> dict[str, Any]:
        told, seen = self._told and asdict(self._told), list(map(asdict, self._seen))
        return {"told": told, "seen": seen, "armed": self._armed, "quiet_since": self._quiet_since}

    def told(self, values: Values | None, at: float, late: bool) -> Iterator[Happening]:
        """The next state in the phone's own account."""
        at = max(at, self._told.time if self._told else at)  # the network's delays must not reorder it
        if self._quiet_since is not None and not self._ends(values):
            quiet, self._quiet_since = self._quiet_since, None
            disputed = any(quiet <= one.time <= at and not self._ends(one.values) for one in self._seen)
            if at - quiet >= self._watch.grace and not disputed:
                yield Ended(quiet)
        elif late and self._ends(values) and self._quiet_since is None:
            self._quiet_since = at
        yield from self._compare(self._before(at), values, at, exact=True)
        self.dirty |= self._told is None or self._differs(self._told, values)
        self._told = Moment(at, values, at)
        self._arm(values)

    def seen(self, values: Values | None, at: float) -> Iterator[Happening]:
        """The state has changed, on whichever source's word."""
        before = self._before(math.inf)
        if before is None or self._differs(before, values):
            at = max(at, before.time if before else at)
            yield from self._compare(before, values, at, exact=False)
            self._seen.append(Moment(at, values, at))
            self.dirty = True

    def holds(self, values: Values | None, vouched: float) -> Iterator[Ended]:
        """The state is not stale. A grace period counts only the time that a source has vouched for."""
        latest = self._before(math.inf)
        if latest and not self._differs(latest, values):
            longer = Moment(latest.time, values, max(vouched, latest.until))
            if latest is self._told:
                self._told = longer
            else:
                self._seen[-1] = longer
        self._arm(values)
        if not (self._armed and self._ends(values)):
            self._held_since = None
        elif self._held_since is None:
            self._held_since = vouched
        elif vouched - self._held_since >= self._watch.grace:
            yield Ended(self._held_since)
            self._armed, self._held_since, self.dirty = False, None, True

    def interrupt(self) -> None:
        """The state is stale, or a client is still logging: the grace period starts over."""
        self._held_since = None

    def _ends(self, values: Values | None) -> bool:
        return bool(self._watch.end and self._watch.end.holds(values))

    def _arm(self, values: Values | None) -> None:
        """The condition must come about. An app that was never in use ends no activity that a client logs alone."""
        if not self._armed and not self._ends(values):
            self._armed = self.dirty = True

    def _before(self, at: float) -> Moment | None:
        seen = next((one for one in reversed(self._seen) if one.time <= at), None)
        return max(filter(None, (seen, self._told)), key=lambda one: one.time, default=None)

    def _differs(self, moment: Moment, values: Values | None) -> bool:
        if moment.values is None or values is None:
            return moment.values is not values
        return any(moment.values.get(name) != values.get(name) for name in self._tracked)

    def _compare(self, before: Moment | None, after: Values | None, at: float, exact: bool) -> Iterator[Happening]:
        if before is None:
            return  # how the app stands at the first look is no change
        earliest = min(before.until, at)
        for name, kind in self._watch.events.items():
            if kind.when and kind.when.comes(before.values, after):
                if kind.from_before and at - earliest > _FORGOTTEN:
                    continue
                given = (before.values if kind.from_before else after) or {}
                values = {field: given[field] for field in kind.fields if field in given}
                event = Event(new_id(), name, PHONE, at, values, earliest, at)
                # What a poll finds after a long gap is not the last word on it.
                yield event if exact or at - earliest <= 2 * self._watch.heartbeat else replace(event, time=earliest)
        if not self._seen or at >= self._seen[-1].time:  # else another source has told of it, and of what followed
            yield from (
                Fired(one, at, before.values, after)
                for one in self._watch.triggers
                if one.when.comes(before.values, after)
            )
