"""The table of commands."""

from collections.abc import Callable
from typing import Annotated

import typer

from tapwright.cli import companion, history, inventory, looking, phones, recipes, running
from tapwright.cli.output import reporting
from tapwright.recipes.verbs import VERBS

app = typer.Typer(
    help='Drive Android phones with plain-text recipes. Try: tapwright run play_song query="Blue Harbour" -d demo',
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"tapwright {version('tapwright')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Holds the options that come before a command."""


_COMMANDS: tuple[Callable[..., int | None], ...] = (
    running.run,
    recipes.recipes,
    recipes.check,
    looking.screen,
    looking.find,
    history.runs,
    history.report,
    phones.devices,
    phones.keyguard,
    phones.doctor,
    phones.demo,
    inventory.apps,
    inventory.vitals,
    inventory.checkup,
)
for _command in _COMMANDS:
    app.command(_command.__name__, short_help=_command.__doc__)(reporting(_command))

_companion = typer.Typer(
    help="Set up the companion app: fast reads, and typing in any language.", rich_markup_mode=None
)
_SET_UP: tuple[Callable[..., int], ...] = (companion.install, companion.status, companion.remove)
for _command in _SET_UP:
    _companion.command(_command.__name__, short_help=_command.__doc__)(reporting(_command))
app.add_typer(_companion, name="companion", short_help="Install, check or remove the companion app.")

for _verb in VERBS.values():
    _help = f"{_verb.help}\n\nOne step, as in a recipe: {_verb.synopsis}"
    app.command(_verb.name, help=_help, short_help=_verb.help)(reporting(running.verb_command(_verb)))
