"""Time on the phone. Nothing runs by itself: what has come due happens when the phone is next used."""

import heapq
import itertools
import math
import time
from typing import Protocol

from tapwright.virtual.views import Action


class Clock(Protocol):
    def now(self) -> float: ...

    def sleep(self, seconds: float, /) -> None: ...


class RealClock:
    def now(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class Timeline:
    def __init__(self, clock: Clock, on_tick: Action) -> None:
        self._clock = clock
        self._on_tick = on_tick
        self._epoch = time.time() - clock.now()
        self._due: list[tuple[float, int, Action]] = []
        self._order = itertools.count()
        self._replaying: float | None = None
        before, reading, after = time.monotonic(), clock.now(), time.monotonic()
        self.is_real = before <= reading <= after  # Any other clock is taken to move only when slept on.

    @property
    def next_due(self) -> float:
        return self._due[0][0] if self._due else math.inf

    def now(self) -> float:
        """A callback that runs late still sees the time at which it was due."""
        return self._clock.now() if self._replaying is None else self._replaying

    def wall(self) -> float:
        return self._epoch + self.now()

    def schedule(self, seconds: float, callback: Action) -> None:
        heapq.heappush(self._due, (self.now() + seconds, next(self._order), callback))

    def catch_up(self) -> None:
        if self._replaying is not None:
            return
        while self._due and self._due[0][0] <= self._clock.now():
            self._replaying, _, callback = heapq.heappop(self._due)
            try:
                self._on_tick()
                callback()
            finally:
                self._replaying = None
        self._on_tick()
