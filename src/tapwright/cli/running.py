"""`run`, and each verb as a command."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from getpass import getpass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tapwright.cli import options
from tapwright.errors import UsageError
from tapwright.recipes.signature import Verb

if TYPE_CHECKING:
    from tapwright.api.connect import Route


def run(
    route: "Route",
    target: Annotated[str, typer.Argument(metavar="NAME|FILE|DIR", help="A recipe, or a folder of them.")],
    values: Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="Its parameters.")] = None,
    devices: options.Devices = None,
    as_json: options.Json = False,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the results as JUnit XML.")] = None,
    artifacts: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Copy each run's report and trace here.")
    ] = None,
) -> int:
    """Run a recipe, or a folder of recipes as a suite."""
    from tapwright.api.run import Job
    from tapwright.cli.publishing import Publisher, run_one, run_suite
    from tapwright.recipes import library, params

    given = _parameters(values or [])
    folder = Path(target) if library.is_suite(target) else None
    paths = [library.locate(target)] if folder is None else library.suite_in(folder)
    recipes = library.load_all(paths)
    params.reject_unknown(given, recipes)
    # On Windows, NUL says that it is a terminal too.
    ask = cache(_ask) if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty() else None
    jobs = [Job(recipe, params.resolve(recipe, given, ask)) for recipe in recipes]
    publisher = Publisher(folder, as_json, junit, artifacts)
    devices = devices or []
    if folder is None and len(devices) < 2 and "all" not in devices:
        return run_one(jobs[0], replace(route, device=next(iter(devices), None)), publisher)
    return run_suite(jobs, devices, route, publisher)


def _parameters(arguments: list[str]) -> dict[str, str]:
    given: dict[str, str] = {}
    for argument in arguments:
        name, equals, value = argument.partition("=")
        if not equals or not name:
            # Not repeated here: it may be the rest of a secret that had a space in it.
            raise UsageError(
                'each parameter is NAME=VALUE; put a value with spaces in quotes, as in query="Blue Harbour"'
            )
        if name in given:
            raise UsageError(f"`{name}` is given twice; keep one")
        given[name] = value
    return given


def _ask(name: str) -> str:
    return getpass(f"{name}: ")


def verb_command(verb: Verb) -> Callable[..., int]:
    def command(
        route: "Route",
        arguments: Annotated[list[str] | None, typer.Argument(metavar=verb.usage or " ", hidden=True)] = None,
        as_json: options.Json = False,
    ) -> int:
        from tapwright.api.run import Job, single_step
        from tapwright.cli.publishing import Publisher, run_one
        from tapwright.recipes.verbs import command_line_call

        call = command_line_call(verb.name, arguments or [])
        job = Job(single_step(call, " ".join([verb.name, *map(_written, arguments or [])])), {})
        return run_one(job, route, Publisher(None, as_json, step=True))

    return command


def _written(argument: str) -> str:
    """Nothing within it is escaped, so that a secret in it is still recognised and masked."""
    return f'"{argument}"' if " " in argument and '"' not in argument else argument
