"""From states to what happened: events and triggers.

The phone's own account can arrive hours late, after other sources have moved on. So it is kept as a track of its own,
and each state is compared with the latest before it on either track.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from tapwright.watch.conditions import Change
from tapwright.watch.ending import Ended
from tapwright.watch.events import PHONE, Event, new_id
from tapwright.watch.model import Trigger, Watch
from tapwright.watch.shade import News
from tapwright.watch.values import Values, same

_KEPT = 200
_FORGOTTEN, _CLOCK_SLIP, _LAG = 6 * 3600.0, 60.0, 120.0


@dataclass(frozen=True)
class Moment:
    """The app showed `values` from `time` and at least `until`. Or it showed nothing, and before that, `gone`."""

    time: float
    values: Values | None
    until: float
    gone: Values | None = None


@dataclass(frozen=True)
class Fired:
    trigger: Trigger
    time: float
    before: Values | None
    after: Values | None


Happening = Event | Fired | Ended


class Changes:
    """`memory` is what an earlier one had. `dirty` is set whenever that is worth storing again.

    While it `doubts` the last state that it was given, it is to be given that again.
    """

    def __init__(self, watch: Watch, memory: dict[str, Any]) -> None:
        self._watch = watch
        self._tracked = {name for one in watch.conditions for name in one.names}
        self._tracked |= {name for one in watch.events.values() for name in one.fields}
        self._told = Moment(**memory["told"]) if memory.get("told") else None
        self._told_lasts: bool = memory.get("told_lasts", False)
        self._seen = deque((Moment(**one) for one in memory.get("seen", ())), _KEPT)
        self._fired = {text: Moment(**one) for text, one in memory.get("fired", {}).items()}
        # Events without a key, which the phone may yet tell of too.
        self._unconfirmed = deque((Event(**one) for one in memory.get("unconfirmed", ())), _KEPT)
        self._left: deque[Moment] = deque(maxlen=_KEPT)
        self.dirty = self.doubts = False

    @property
    def memory(self) -> dict[str, Any]:
        return {
            "told": self._told and vars(self._told),
            "told_lasts": self._told_lasts,
            "seen": list(map(vars, self._seen)),
            "fired": {text: vars(one) for text, one in self._fired.items()},
            "unconfirmed": list(map(vars, self._unconfirmed)),
        }

    def told(self, values: Values | None, at: float, follows: bool, news: News) -> Iterator[Happening]:
        """The next state in the phone's own account. If it `follows`, the one before it lasted until then."""
        if self._told:
            at = max(at, self._told.time)  # the network's delays must not reorder it
            self._told = replace(self._told, until=at) if follows and self._told_lasts else self._told
        before = self._before(at)
        if before and self._lags(before.values, before.time):
            before = self._told
        if before and news != "uncovered":
            change = self._change(before, values, at, True, news == "posted")
            yield from (event for event in self._events(change, before, at) if not self._confirms(event))
            # One that another source has set off since then would go out of order, or twice.
            yield from self._triggered(change, at, lambda last: last.time > at)
        if self._told and self._differs(self._told, values):
            self._left.append(replace(self._told, until=at))
            self.dirty = True
        self.dirty |= not self._told_lasts
        self._told, self._told_lasts = self._after(before, values, at), True

    def untold(self) -> None:
        """The phone's account has a hole, or a state that could not be read."""
        self.dirty |= self._told_lasts
        self._told_lasts = False

    def seen(self, values: Values | None, at: float, by_phone: bool) -> Iterator[Happening]:
        """The state has changed, on whichever source's word."""
        before = self._before(math.inf)
        self.doubts = not by_phone and self._lags(values, at)
        if self.doubts or (before and by_phone and not self._differs(before, values)):
            return
        at = max(at, before.time if before else at)
        if before and self._differs(before, values):
            change = self._change(before, values, at, by_phone)
            again = bool(by_phone and self._told and not self._differs(self._told, values))
            for event in self._events(change, before, at):
                keyed = self._watch.events[event.type].key
                if keyed or not again:
                    self._unconfirmed += [event] * (not keyed)
                    # What a poll finds after a long gap is not the last word on it.
                    recent = at - event.earliest <= 2 * self._watch.heartbeat
                    yield event if recent else replace(event, time=event.earliest)
            yield from self._triggered(change, at, lambda last: again and not self._differs(last, values))
        elif self._seen and before is self._seen[-1]:
            return
        self._seen.append(self._after(before, values, at))
        self.dirty = True

    def holds(self, values: Values | None, vouched: float) -> None:
        """The state is not stale."""
        latest = self._before(math.inf)
        if latest and not self._differs(latest, values):
            longer = replace(latest, values=values, until=max(vouched, latest.until))
            if latest is self._told:
                self._told = longer
            else:
                self._seen[-1] = longer

    def last_seen(self, matches: Callable[[Values | None], bool], before: float) -> float:
        """Until when another source showed such a state."""
        found = (one.until for one in reversed(self._seen) if one.time <= before and matches(one.values))
        return next(found, -math.inf)

    def mind_clock(self, now: float) -> None:
        """After this computer's clock has been set back, all that is remembered would lie ahead of what comes."""
        if (latest := self._before(math.inf)) and latest.time > now + _CLOCK_SLIP:
            self._told, self._fired = replace(latest, time=now, until=now), {}
            self._seen.clear()
            self._unconfirmed.clear()
            self._left.clear()

    def _before(self, at: float) -> Moment | None:
        seen = next((one for one in reversed(self._seen) if one.time <= at), None)
        return max(filter(None, (seen, self._told)), key=lambda one: one.time, default=None)

    def _after(self, before: Moment | None, values: Values | None, at: float) -> Moment:
        if before is None:
            return Moment(at, values, at)
        time = max(at, math.nextafter(before.time, math.inf))  # a coarse clock must not leave their order open
        return Moment(time, values, at, self._last_shown(before, at) if values is None else None)

    def _last_shown(self, moment: Moment, at: float) -> Values | None:
        """An app may cancel its notification in order to post the next, and its owner may swipe it away."""
        return moment.values or (moment.gone if at - moment.time < self._watch.grace else None)

    def _lags(self, values: Values | None, at: float) -> bool:
        """Whether that is a state which the phone has only just left."""
        if self._told is None or _agree(self._told.values, values, self._tracked):
            return False
        return any(at - one.until < _LAG and _agree(one.values, values, self._tracked) for one in self._left)

    def _change(self, before: Moment, after: Values | None, at: float, by_phone: bool, posted: bool = False) -> Change:
        values = before.values or (after and self._last_shown(before, at))
        if values and by_phone and self._told and self._told.values:
            values = self._told.values | values  # a source that stood in may have lacked an optional field
        return Change(values, after, bool(before.values), posted)

    def _differs(self, moment: Moment, values: Values | None) -> bool:
        if moment.values is None or values is None:
            return moment.values is not values
        return any(moment.values.get(name) != values.get(name) for name in self._tracked)

    def _events(self, change: Change, before: Moment, at: float) -> Iterator[Event]:
        earliest = min(before.until if before.values or not change.before else before.time, at)
        for name, kind in self._watch.events.items():
            if kind.when and kind.when.comes(change) and not (kind.from_before and at - earliest > _FORGOTTEN):
                given = (self._last_shown(before, at) if kind.from_before else change.after) or {}
                values = {field: given[field] for field in kind.fields if field in given}
                yield Event(new_id(), name, PHONE, at, values, earliest, at)

    def _confirms(self, event: Event) -> bool:
        names = when.names if (when := self._watch.events[event.type].when) else set()
        for one in self._unconfirmed:
            if one.latest >= event.time and one.type == event.type and _agree(one.values, event.values, names):
                self._unconfirmed.remove(one)
                return True
        return False

    def _triggered(self, change: Change, at: float, is_done: Callable[[Moment], bool]) -> list[Fired]:
        done = {text for text, last in self._fired.items() if is_done(last)}
        due = [one for one in self._watch.triggers if one.text not in done and one.when.comes(change)]
        self._fired |= {one.text: Moment(at, change.after, at) for one in due}
        return [Fired(one, at, change.before, change.after) for one in due]


def _agree(one: Values | None, other: Values | None, names: set[str]) -> bool:
    """In those of the fields that both have."""
    if one is None or other is None:
        return one is other
    return all(same(one[name], other[name]) for name in names if name in one and name in other)
