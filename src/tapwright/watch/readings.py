"""What one source makes of what the app shows."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from lxml import etree

from tapwright.android.media import MediaSession
from tapwright.android.notifications import Notification
from tapwright.errors import StepError
from tapwright.phone.waiting import value_in
from tapwright.screen.dump import parse_dump
from tapwright.screen.match import best, match
from tapwright.screen.selector import Selector
from tapwright.screen.tree import Screen
from tapwright.watch.http import pick
from tapwright.watch.model import MEDIA_PARTS, Rule, Source, Watch
from tapwright.watch.values import Values, typed

Sample = dict[str, Any]
"""What a source was given, as JSON: a notification's or a session's parts, a screen's `xml`, or an API's `body`."""


class Verdict(StrEnum):
    VALUES = "values"
    NOTHING = "nothing"
    """The source works, and the app shows nothing there."""
    UNPARSED = "unparsed"
    REDACTED = "redacted"
    FAILED = "failed"
    AWAY = "away"
    """It cannot be asked now, for a reason that is no fault of its own."""


@dataclass(frozen=True)
class Reading:
    """`why` completes "the source …". `fallback` is set if a selector needed its `or`.

    An API's answer is `strange` if it has not even the first name of any path.
    """

    verdict: Verdict
    why: str = ""
    values: Values = field(default_factory=dict)
    sample: Sample | None = None
    fallback: bool = False
    strange: bool = False
    notification: Notification | None = None


@dataclass(frozen=True)
class Signals:
    """All that one app had at one moment."""

    notifications: Sequence[Notification] = ()
    sessions: Sequence[MediaSession] = ()


def read_signals(watch: Watch, source: Source, signals: Signals) -> Reading:
    """Of several, the newest that yields."""
    if source.kind == "media":
        ranked = sorted(signals.sessions, key=lambda one: one.state != "playing")
        samples = [{part: getattr(one, part) for part in MEDIA_PARTS} for one in ranked if one.active and one.track]
        readings = [read_sample(watch, source, sample) for sample in samples]
    else:
        readings = [
            replace(read_sample(watch, source, _notification_sample(one)), notification=one)
            for one in sorted(signals.notifications, key=lambda one: -one.updated)
            # One that has no words is the summary of a group, or has a layout of its own.
            if one.ongoing or (one.texts and not source.ongoing)
        ]
    order = (Verdict.VALUES, Verdict.REDACTED, Verdict.FAILED, Verdict.UNPARSED, Verdict.NOTHING)
    return min(readings, key=lambda one: order.index(one.verdict), default=Reading(Verdict.NOTHING, "shows nothing"))


def newest_only(readings: dict[int, Reading]) -> dict[int, Reading]:
    """Where each notification counts, a better source does not go on speaking of an older one."""
    times = {
        i: one.notification.updated for i, one in readings.items() if one.notification and one.verdict is Verdict.VALUES
    }
    older = Reading(Verdict.AWAY, "cannot read the newest notification")
    return readings | {index: older for index, time in times.items() if time < max(times.values())}


def _notification_sample(one: Notification) -> Sample:
    return {"title": one.title, "text": one.text, "any": list(one.texts), "redacted": one.redacted}


def screen_sample(screen: Screen, package: str) -> Sample:
    """Only the app's own windows."""
    own = screen.only(lambda window: window.package == package)
    roots = (etree.tostring(root.element, with_tail=False).decode() for root in own.roots)
    return {"xml": f"<hierarchy>{''.join(roots)}</hierarchy>"}


def read_sample(watch: Watch, source: Source, sample: Sample) -> Reading:
    if sample.get("redacted"):
        return Reading(Verdict.REDACTED, "was redacted by Android, as it holds a code; read it from another source")
    shown = _Shown(source, sample)
    values: Values = {}
    try:
        if any(shown.capture(rule) is not None for rule in source.ignored):
            return Reading(Verdict.NOTHING, "shows nothing")
        for rule in source.rules:
            if not rule.pattern.types.keys() <= values.keys():
                values = (shown.capture(rule) or {}) | values
    except StepError as slow:
        return Reading(Verdict.FAILED, f"cannot be read: {slow.message}", sample=sample)
    missing = [name for name, one in watch.fields.items() if not one.optional and name not in values]
    if values and not missing:
        return Reading(Verdict.VALUES, "", values, sample, shown.fallback)
    if not shown.found and source.kind in ("screen", "http"):
        return Reading(Verdict.NOTHING, "finds none of its fields", sample=sample, strange=_is_strange(source, sample))
    return Reading(Verdict.UNPARSED, f"gives no {', '.join(missing) or 'field'}", values, sample)


def _is_strange(source: Source, sample: Sample) -> bool:
    firsts = (name for rule in source.rules for name in re.findall(r"\w+", str(rule.place))[:1])
    return isinstance(body := sample.get("body"), dict) and bool(body) and body.keys().isdisjoint(firsts)


class _Shown:
    """`found` tells whether any rule's place was there at all."""

    def __init__(self, source: Source, sample: Sample) -> None:
        self._kind, self._sample = source.kind, sample
        self._screen = parse_dump(sample["xml"].encode()) if source.kind == "screen" else None
        self.found = self.fallback = False

    def capture(self, rule: Rule) -> Values | None:
        captured = [values for given in self._at(rule) if (values := _captured(rule, given)) is not None]
        self.found |= bool(captured)
        # On a screen, as in a recipe's `read`, rivals that differ are no answer.
        if not captured or (self._screen and any(other != captured[0] for other in captured)):
            return None
        return captured[0]

    def _at(self, rule: Rule) -> Iterable[object]:
        place = rule.place
        if isinstance(place, Selector):
            assert self._screen
            matches = best(match(self._screen, place))
            self.found |= bool(matches)
            self.fallback |= any(one.fallback for one in matches)
            return [value_in(one, None if rule.field else "(?s).*") for one in matches if not one.node.password]
        if self._screen:
            return [label for node in self._screen.labelled() for label in node.labels]
        if self._kind == "http":
            picked = pick(place, self._sample["body"])
            self.found |= picked is not None
            return [picked]
        part = self._sample.get(place, "")
        return part if isinstance(part, list) else [part]


def _captured(rule: Rule, given: object) -> Values | None:
    if rule.field and (value := typed(rule.pattern.types[rule.field], given)) is not None:
        return {rule.field: value}
    text = given if isinstance(given, str) else None if rule.field else typed("text", given)
    return rule.pattern.capture(text) if isinstance(text, str) else None
