"""Steps whose target is gone, what mends them, and putting that into the recipe's file."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tapwright.errors import Cause, StepError
from tapwright.recipes.model import Recipe, Statement, Step, Use, walk

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Gap:
    """A step that failed with `error`. `following` is the next statement of its block."""

    recipe: Recipe
    step: Step
    following: Statement | None
    values: Mapping[str, str]
    depth: int
    error: StepError

    @property
    def may_be_mended(self) -> bool:
        """Never a final check, a wait with `retry` or a step of `finally:`. A guard or a lock has another cause."""
        steps = list(walk(self.recipe.steps))
        if self.error.cause is not Cause.NOT_FOUND or self.step.call.retry or self.step not in steps:
            return False
        rest = steps[steps.index(self.step) :]
        return any(isinstance(one, Use) or (isinstance(one, Step) and not _checks(one)) for one in rest)


def _checks(step: Step) -> bool:
    return step.call.verb.looks or step.call.verb.name == "scroll_to"


@dataclass(frozen=True)
class Mend:
    """Steps to take `before` a step, and the one to take `instead` of it, if any."""

    path: Path
    step: Step
    before: tuple[Step, ...]
    instead: Step | None


OnMissing = Callable[[Gap], Sequence[Mend]]
"""Raises if it finds no mend."""


def place(recipe: Recipe, step: Step) -> tuple[Path, int]:
    return recipe.path.resolve(), step.line.number


def mended(text: str, mends: Iterable[Mend]) -> str:
    """The file's text with the mends in it. Comments, indentation and line ends stay as they are."""
    lines = _LINE.findall(text)
    newline = next((line[len(line.rstrip("\r\n")) :] for line in lines[:1]), "") or "\n"
    for mend in mends:
        index = mend.step.line.number - 1
        lead, found, rest = lines[index].partition(mend.step.line.text) if index < len(lines) else ("", "", "")
        if not found or re.search(r"\w", lead) or rest.strip()[:1] not in ("", "#"):
            raise StepError(Cause.FILE_ERROR, f"{mend.path} was changed during the run; run it again")
        inserted = "".join(lead + step.line.text + newline for step in mend.before)
        lines[index] = inserted + lead + (mend.instead or mend.step).line.text + rest
    return "".join(lines)


def diff(path: Path, old: str, new: str) -> str:
    before, after = ([line.rstrip("\r\n") for line in _LINE.findall(text)] for text in (old, new))
    return "".join(f"{line}\n" for line in difflib.unified_diff(before, after, str(path), str(path), n=2, lineterm=""))
