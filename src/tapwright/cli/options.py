"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tapwright.clock import parse_duration

if TYPE_CHECKING:
    from tapwright.api.connect import Route

_DEVICE = "A serial, HOST:PORT or demo. Default: ANDROID_SERIAL, else the only phone."

Device = Annotated[str | None, typer.Option("-d", "--device", metavar="SERIAL", help=_DEVICE)]
Devices = Annotated[
    list[str] | None,
    typer.Option("-d", "--device", metavar="SERIAL", help=f"{_DEVICE} Several, or `all`, share out a suite."),
]
Driver = Annotated[
    str, typer.Option("--driver", metavar="NAME", help="How to reach the phone: auto, companion or adb.")
]
Wait = Annotated[str, typer.Option("--wait", metavar="TIME", help="How long to queue for a phone in use, such as 5m.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Dump = Annotated[Path | None, typer.Option("--from", metavar="DUMP", help="Read a saved UI dump instead of a phone.")]


def route(device: str | None, driver: str = "auto", wait: str = "0s") -> "Route":
    from tapwright.api.connect import Route

    return Route(device, driver, parse_duration(wait))
