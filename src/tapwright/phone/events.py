"""What a phone tells its listeners. Known secrets are masked in all of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from tapwright.errors import Cause
from tapwright.geometry import Point
from tapwright.screen.target import Candidate
from tapwright.screen.tree import Screen


@dataclass(frozen=True)
class StepStarted:
    """`source` is the recipe's `file:line`, if any. `depth` counts the blocks and recipes around the step."""

    number: int
    text: str
    source: str = ""
    depth: int = 0


@dataclass(frozen=True)
class InputSent:
    """Something went to the phone, or may have."""

    step: int
    action: str
    points: tuple[Point, ...] = ()


@dataclass(frozen=True)
class Noted:
    """Something worth knowing. `degraded` marks a step that worked, but not in the way that it was written."""

    step: int
    message: str
    degraded: bool = False


@dataclass(frozen=True)
class Thought:
    """A model has replied. `text` is the reason that it gave, or what was wrong with its reply."""

    step: int
    text: str
    tokens_in: int
    tokens_out: int


@dataclass(frozen=True)
class Recovery:
    """An attempt to get a dead driver back. `run` is the run's id, where there is a run."""

    phase: Literal["started", "completed", "failed"]
    run: str | None
    step: int
    attempt: int
    maximum: int
    reason: str


@dataclass(frozen=True)
class Captured:
    """A screenshot or log that a step was asked for."""

    step: int
    suffix: str
    data: bytes


@dataclass(frozen=True)
class Failure:
    cause: Cause
    message: str
    foreground: str | None = None
    shows: str | None = None
    candidates: tuple[Candidate, ...] = ()
    stack: str | None = None


@dataclass(frozen=True)
class StepFinished:
    """`screen` is the one that the step acted on or last saw, and `points` are where it touched that screen."""

    step: StepStarted
    seconds: float
    matched: str | None = None
    notes: tuple[Noted, ...] = ()
    screen: Screen | None = None
    points: tuple[Point, ...] = ()
    failure: Failure | None = None


Event = StepStarted | InputSent | Noted | Thought | Recovery | Captured | StepFinished
Listener = Callable[[Event], None]
