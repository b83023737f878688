"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tapwright.clock import parse_duration

if TYPE_CHECKING:
    from tapwright.api.connect import Route

_DEVICE = "A serial, a name, HOST:PORT or demo. Default: ANDROID_SERIAL, else the only phone."

Device = Annotated[str | None, typer.Option("-d", "--device", metavar="SERIAL", help=_DEVICE)]
Devices = Annotated[
    list[str] | None,
    typer.Option("-d", "--device", metavar="SERIAL", help=f"{_DEVICE} Several, or `all`, share out a suite."),
]
Wait = Annotated[str, typer.Option("--wait", metavar="TIME", help="How long to queue for a phone in use, such as 5m.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Dump = Annotated[Path | None, typer.Option("--from", metavar="DUMP", help="Read a saved UI dump instead of a phone.")]


def make_route(
    device: Device = None,
    driver: Annotated[str, typer.Option(metavar="NAME", help="auto, companion, adb or appium.")] = "auto",
    wait: Wait = "0s",
    appium_url: Annotated[str | None, typer.Option(metavar="URL", help="Default: TAPWRIGHT_APPIUM_URL.")] = None,
    appium_capabilities: Annotated[Path | None, typer.Option(metavar="FILE", help="Extra ones, as JSON.")] = None,
    recovery_attempts: Annotated[int, typer.Option(metavar="N", help="To get a dead driver back, in a step.")] = 3,
    recovery_delay: Annotated[str, typer.Option(metavar="TIME", help="Between those attempts.")] = "3s",
    recovery_wait: Annotated[str, typer.Option(metavar="TIME", help="How long each waits for an answer.")] = "15s",
) -> "Route":
    from tapwright.api.connect import Route
    from tapwright.phone.recovery import Policy

    policy = Policy(recovery_attempts, parse_duration(recovery_delay), parse_duration(recovery_wait))
    return Route(
        device, driver, parse_duration(wait), recovery=policy, appium_url=appium_url, capabilities=appium_capabilities
    )


def routed(command: Callable[..., int | None]) -> Callable[..., int | None]:
    """Gives a command that takes a `route` the options of `make_route` instead, less `-d` if it has `devices`."""
    own = inspect.signature(command).parameters
    if "route" not in own:
        return command
    shared = {name: one for name, one in inspect.signature(make_route).parameters.items() if f"{name}s" not in own}

    @wraps(command)
    def with_route(**options: Any) -> int | None:
        return command(route=make_route(**{name: options.pop(name) for name in shared}), **options)

    parameters = [*(one for name, one in own.items() if name != "route"), *shared.values()]
    with_route.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_route.__annotations__ = {one.name: one.annotation for one in parameters}
    return with_route
