"""Recipes for screens and findings. A crash's recipe is replayed, and cut down for as long as it still crashes."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from tapwright.crawler.atlas import Control
from tapwright.crawler.eyes import Eyes, Trouble
from tapwright.crawler.findings import Finding, signature
from tapwright.crawler.routes import Tree
from tapwright.crawler.steps import inputs_of, own_step, reach, steps_of
from tapwright.crawler.store import Crawl
from tapwright.errors import Cause, StepError
from tapwright.phone.phone import Phone, sight_of
from tapwright.phone.recovery import OutcomeUnknown
from tapwright.recipes.model import Recipe, Step
from tapwright.recipes.parser import parse_recipe
from tapwright.recipes.runner import Runner
from tapwright.recipes.writer import Writer

_MOST_REPLAYS = 16
_ENDINGS = {
    "crash": ["sleep 2s  # the run fails as app_crashed"],
    "anr": ["back  # Android notices a hang when input goes unanswered", "sleep 6s", 'wait_gone id "aerr_wait" 1s'],
}


class Recipes:
    def __init__(self, crawl: Crawl, setup: Recipe | None, folder: Path) -> None:
        self._crawl, self._setup, self._folder = crawl, setup, folder
        self.tree = Tree(crawl.atlas, crawl.start or 0) if crawl.atlas.places else None

    def way(self, screen: int) -> list[str] | None:
        controls = self.tree.way(screen) if self.tree else None
        return None if controls is None else [step for one in controls for step in steps_of(self._crawl.atlas, one)]

    def for_screen(self, screen: int) -> str | None:
        place, way = self._crawl.atlas.places[screen], self.way(screen)
        check = [f"wait {place.landmark}"] * bool(place.landmark)
        return (
            None
            if way is None
            else self._text(f"screen_{screen}", f"Opens {place.title or 'a screen'}.", [*way, *check])
        )

    def for_trouble(self, name: str, finding: Finding) -> str | None:
        if finding.steps is None:
            return None
        state = "Reproduces" if finding.confirmed else "Unconfirmed; may reproduce"
        return self._text(name, f"{state}: {finding.title}", [*finding.steps, *_ENDINGS[finding.kind]])

    def _text(self, task: str, description: str, steps: list[str]) -> str:
        reset = {"stop": ["stop_app"], "clear": ["clear_data"]}.get(self._crawl.reset or "", [])
        launch = "launch" if reset else "launch  # close the app first, or it reopens where it was left"
        return Writer().recipe(task, description, self._crawl.package, [*reset, launch, *self._signing_in(), *steps])

    def _signing_in(self) -> list[str]:
        """Only if the recipe's first target shows, as it need not be written for an app that is signed in."""
        if self._setup is None:
            return []
        try:
            path = Path(os.path.relpath(self._setup.path.resolve(), self._folder.resolve()))
        except ValueError:  # another drive
            path = self._setup.path.resolve()
        use = f"use {Writer().string(path.as_posix())}"
        first = next(
            (one for one in self._setup.steps if not (isinstance(one, Step) and one.call.verb.needs_app)), None
        )
        target = first.call.argument("TARGET", "SELECTOR") if isinstance(first, Step) else None
        if isinstance(first, Step) and target and not target.position and first.call.verb.name != "tap_if":
            written = Writer()
            if (condition := written.selector(target)) and not written.used:
                return [f"if {condition}", f"    {use}"]
        return [use]


class Confirmer:
    """`restart` brings the app to its start, signed in."""

    def __init__(self, phone: Phone, crawl: Crawl, recipes: Recipes, eyes: Eyes, restart: Callable[[], None]) -> None:
        self._phone, self._crawl, self._recipes, self._eyes, self._restart = phone, crawl, recipes, eyes, restart
        self._replays = 0

    def confirm(self, finding: Finding) -> None:
        self._replays = 0
        candidates = list(self._candidates(finding))
        for _ in range(2):  # a login can run out in the middle of a replay
            for steps, inputs in candidates:
                if self._happens(finding, steps):
                    finding.steps, finding.confirmed, finding.note = self._cut(finding, steps, inputs), True, ""
                    return
        finding.confirmed = False
        finding.note = "its replay did not end the same way" if candidates else "no way to it is known"
        finding.note += "" if self._crawl.reset == "clear" else "; --resume with --reset stop or clear may confirm it"

    def suggest(self, finding: Finding) -> None:
        """Until it has been replayed, the likeliest steps."""
        finding.steps = next((steps for steps, _ in self._candidates(finding)), None)

    def _candidates(self, finding: Finding) -> Iterator[tuple[list[str], list[Control]]]:
        """Each with the fields and switches that it sets. The app may remember those, so none is taken for granted."""
        atlas = self._crawl.atlas
        if finding.screen is None:
            yield [], []
        ways = []
        for screen, name in finding.suspects:
            place, way = atlas.places[screen], self._recipes.way(screen)
            if way is not None and ((control := place.controls[name]).selector or control.value):
                inputs = [one for one in inputs_of(place) if one is not control]
                ways.append((len(way), [*way, *steps_of(atlas, control, prime=True)], inputs))
                if inputs:
                    ways.append((len(way), [*way, *steps_of(atlas, control, prime=False)], []))
        yield from ((steps, inputs) for _, steps, inputs in sorted(ways, key=lambda way: way[0]))
        if finding.trail:
            yield finding.trail, []

    def _cut(self, finding: Finding, steps: list[str], inputs: list[Control]) -> list[str]:
        """A setting is not needed if it happens with that one put back. Any other step is tried by leaving it out."""
        place = inputs and self._crawl.atlas.places[inputs[0].screen]
        undone: dict[str, str] = {}
        for control in inputs:
            trial = undone | {own_step(control): own_step(control, undone=True)}
            if self._happens(finding, [trial.get(step, step) for step in steps]):
                undone = trial
        idle = {
            step for one in inputs if place and own_step(one) in undone for step in (*reach(place, one), own_step(one))
        }
        shorter = [step for step in steps[:-1] if step not in idle] + steps[-1:]
        if not any(step.startswith("type ") for step in shorter):
            shorter = [step for step in shorter if step != "hide_keyboard"]
        if idle and self._happens(finding, shorter):
            steps = shorter
        for size in (8, 4, 2, 1) if steps == finding.trail else ():
            for start in reversed(range(0, len(steps) - size, size)):
                if self._happens(finding, trial_steps := steps[:start] + steps[start + size :]):
                    steps = trial_steps
        return steps

    def _happens(self, finding: Finding, steps: list[str]) -> bool:
        if self._replays == _MOST_REPLAYS:
            return False
        self._replays += 1
        if steps:
            self._restart()
        text = Writer().recipe("replay", "", self._crawl.package, ["launch", *steps, *_ENDINGS[finding.kind]])
        recipe, _ = parse_recipe(f"step_timeout: 10s\n{text}", Path("replay"))
        try:
            Runner(self._phone).run(recipe, {})
        except OutcomeUnknown:
            return False
        except StepError as error:
            if error.cause in (Cause.APP_CRASHED, Cause.APP_UNRESPONSIVE):
                trouble = self._eyes.trouble(error)
                return (
                    isinstance(trouble, Trouble) and f"{trouble.kind} {signature(trouble.stack)}" == finding.signature
                )
        finally:
            sight_of(self._phone).scope.enter(None)
        return False
