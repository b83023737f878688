"""Running one recipe, with its entry in the run log and its trace."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path

from tapwright.api.connect import Route
from tapwright.clock import Clock
from tapwright.errors import PhoneError, UsageError
from tapwright.phone.events import Listener
from tapwright.phone.phone import Phone, sight_of
from tapwright.recipes import library, params
from tapwright.recipes.checker import file_problems
from tapwright.recipes.model import TOTAL_TIMEOUT, Line, Recipe, Step
from tapwright.recipes.runner import Runner
from tapwright.recipes.selectors import fill_selector, parse_selector
from tapwright.recipes.signature import Call
from tapwright.runs.recorder import Recorder
from tapwright.runs.result import RunResult
from tapwright.runs.traces import Trace
from tapwright.screen.selector import Selector


def run(recipe: str | PathLike[str], phone: Phone | str | None = None, /, **values: object) -> RunResult:
    """Runs a recipe, by name or path, on a connected phone or on the device of that name.

    A failure on the phone is a result that is false; `.check()` raises it. A bad recipe or parameter raises
    `UsageError` before the phone is touched.
    """
    loaded = library.load(library.locate(fspath(recipe)))
    given = {name: value if isinstance(value, str) else str(value) for name, value in values.items()}
    params.reject_unknown(given, [loaded])
    job = Job(loaded, params.resolve(loaded, given))
    if isinstance(phone, Phone):
        return job.run(lambda: phone, sight_of(phone).handset.clock).trace.run
    return job.run_on(Route(phone)).trace.run


def selector(source: str, /, **values: object) -> Selector:
    """A selector in the recipe language, such as `'"Delete" right_of "{name}"'`. The values fill it as data."""
    try:
        return fill_selector(parse_selector(source, templates=True), {k: str(v) for k, v in values.items()})
    except KeyError as missing:
        raise UsageError(f"the selector needs a value for {{{missing.args[0]}}}") from None


def single_step(call: Call, text: str) -> Recipe:
    """A verb from the command line, as a recipe of one step."""
    if call.verb.needs_app and call.argument("APP") is None:
        raise UsageError(f"the app's package is missing; write `{call.verb.synopsis}`")
    if problems := file_problems(call, Path()):
        raise UsageError("; ".join(problems))
    timeout = call.argument("TIME") or 0
    return Recipe(
        Path(call.verb.name), call.verb.name, total_timeout=timeout + TOTAL_TIMEOUT, steps=(Step(Line(0, text), call),)
    )


@dataclass(frozen=True)
class Outcome:
    trace: Trace
    folder: Path
    touched: bool


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    values: Mapping[str, str]

    def run_on(self, route: Route, listener: Listener | None = None) -> Outcome:
        with ExitStack() as resources:
            purpose = f"the run of {self.recipe.task}"
            return self.run(lambda: resources.enter_context(route.open(purpose)), route.clock, listener, route.name)

    def run(
        self, phone: Callable[[], Phone], clock: Clock, listener: Listener | None = None, device: str | None = None
    ) -> Outcome:
        """A phone that cannot be had is a failed run too. Ctrl-C and bugs are logged, then raised again."""
        recorder = Recorder(self.recipe.task, self.values, clock, device)
        outputs: Mapping[str, str] = {}
        failure: PhoneError | None = None
        with ExitStack() as listening:
            try:
                connected = phone()
                recorder.attach(connected)
                if listener:
                    listening.callback(connected.listen(listener))
                runner = Runner(connected, recorder.photograph)
                outputs = runner.outputs
                runner.run(self.recipe, self.values)
            except PhoneError as error:
                failure = error
            except UsageError:
                raise
            except BaseException as error:
                logged = Outcome(recorder.finish(error, outputs), recorder.folder, recorder.touched)
                if isinstance(error, KeyboardInterrupt):
                    raise Interrupted(logged) from None
                raise
        return Outcome(recorder.finish(failure, outputs), recorder.folder, recorder.touched)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, once the run has been logged."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__()
        self.outcome = outcome
