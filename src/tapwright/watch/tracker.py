"""Which source speaks for the app now, and how far its word can be trusted."""

from dataclasses import dataclass, field, replace
from typing import Literal

from tapwright.watch.model import SIGNALS, Source, Watch
from tapwright.watch.readings import Reading, Verdict
from tapwright.watch.values import Values

Quality = Literal["ok", "degraded", "stale"]
_FIRST_ANSWER = 15.0
_FAULTS = (Verdict.UNPARSED, Verdict.REDACTED, Verdict.FAILED)
_SILENT = Reading(Verdict.AWAY, "has not been heard from")


@dataclass(frozen=True)
class State:
    """`values` is None while the app shows nothing. A stale state has the last that were known."""

    values: Values | None = None
    source: str | None = None
    quality: Quality = "stale"
    vouched: float | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Assessment:
    """`faulty` holds the sources that should have spoken and did not. While `waiting`, one has yet to answer."""

    state: State
    faulty: dict[int, Reading] = field(default_factory=dict)
    waiting: bool = False


class Tracker:
    def __init__(self, watch: Watch, now: float, state: State) -> None:
        self._watch, self._state = watch, state
        self._heard: dict[int, tuple[Reading, float]] = {}
        self._asked = dict.fromkeys(range(len(watch.sources)), now)

    def life(self, source: Source) -> float:
        """For how long a reading counts. A dump or a request takes time of its own."""
        return 2 * max(source.every, self._watch.heartbeat) + 2 * _FIRST_ANSWER * (source.kind not in SIGNALS)

    def take(self, index: int, reading: Reading, now: float) -> None:
        if self._watch.sources[index].kind in SIGNALS or self.wanted(index, now):
            self._heard[index] = reading, now

    def reading(self, index: int, now: float) -> Reading | None:
        """None while its first answer may still come."""
        source = self._watch.sources[index]
        if index in self._heard:
            reading, at = self._heard[index]
            return reading if now - at <= self.life(source) else _SILENT
        patience = self.life(source) if source.kind in SIGNALS else _FIRST_ANSWER
        return None if now - self._asked.setdefault(index, now) <= patience else _SILENT

    def wanted(self, index: int, now: float) -> bool:
        """Whether no better source yields."""
        return not any((one := self.reading(better, now)) and one.verdict is Verdict.VALUES for better in range(index))

    def assess(self, now: float) -> Assessment:
        passed: dict[int, Reading | None] = {}
        for index, source in enumerate(self._watch.sources):
            reading = self.reading(index, now)
            if reading and reading.verdict is Verdict.VALUES:
                self._rest_those_after(index)
                quality: Quality = "degraded" if index or reading.fallback else "ok"
                self._state = State(reading.values, source.kind, quality, self._heard[index][1])
                faulty = {number: one for number, one in passed.items() if one and self._let_down(number, one, source)}
                return Assessment(
                    self._state, faulty | ({index: reading} if reading.fallback else {}), None in passed.values()
                )
            passed[index] = reading
        answers = {index: reading for index, reading in passed.items() if reading}
        faulty = {index: reading for index, reading in answers.items() if reading.verdict in _FAULTS}
        if len(answers) < len(passed):
            return Assessment(self._state, faulty, waiting=True)
        witness = next((index for index in answers if self._shows_nothing(index, answers)), None)
        if witness is None:
            self._state = replace(self._state, quality="stale")
            return Assessment(self._state, faulty | {index: one for index, one in answers.items() if one.strange})
        kind, vouched = self._watch.sources[witness].kind, self._heard[witness][1]
        self._state = State(None, kind, "degraded" if witness else "ok", vouched)
        return Assessment(self._state, {index: one for index, one in faulty.items() if index < witness})

    def _rest_those_after(self, chosen: int) -> None:
        """A source that is not being polled must not come back with an old answer."""
        for index in range(chosen + 1, len(self._watch.sources)):
            if self._watch.sources[index].kind not in SIGNALS:
                self._heard.pop(index, None)
                self._asked.pop(index, None)

    def _let_down(self, index: int, reading: Reading, chosen: Source) -> bool:
        # A screen that shows nothing may only be another page of the app.
        blank = reading.verdict is Verdict.NOTHING and (
            self._watch.sources[index].kind != "screen" or chosen.kind == "screen"
        )
        return blank or reading.verdict in _FAULTS

    def _shows_nothing(self, index: int, answers: dict[int, Reading]) -> bool:
        """A screen, too, is believed only if no source of another kind could know better."""
        sources = self._watch.sources
        if answers[index].verdict is not Verdict.NOTHING:
            return False
        if sources[index].kind == "screen":
            return all(one.verdict is Verdict.NOTHING for one in answers.values())
        # A notification that cannot be read still shows that the app is in use. Only its API may overrule that.
        unread = any(answers[better].verdict in (Verdict.UNPARSED, Verdict.REDACTED) for better in range(index))
        return (sources[index].kind == "http" and not answers[index].strange) or not unread
