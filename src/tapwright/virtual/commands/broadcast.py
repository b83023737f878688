"""`am broadcast`, which reports the same success whether or not anybody received it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tapwright.virtual.commands.options import parse_options
from tapwright.virtual.companion.app import RECEIVER
from tapwright.virtual.grants import component
from tapwright.virtual.shell import Refused, ShellResult, printed

if TYPE_CHECKING:
    from tapwright.virtual.phone import VirtualPhone

_FLAGS = {"--include-stopped-packages": 0x20, "--receiver-foreground": 0x10000000}
_FROM_SHELL = 0x400000


def broadcast(phone: VirtualPhone, args: list[str]) -> ShellResult:
    extras, rest = _extras(args)
    intent = parse_options(rest, " ".join(_FLAGS), "--user -a -n")
    receiver = component(intent.get("-n"))
    if intent.operands or not (receiver or "-a" in intent):
        raise Refused("expected -a ACTION or -n COMPONENT")
    parts = [
        f"act={intent.get('-a')}" if "-a" in intent else "",
        f"flg={_FROM_SHELL + sum(bit for flag, bit in _FLAGS.items() if flag in intent):#x}",
        f"cmp={receiver.short}" if receiver else "",
        "(has extras)" if extras else "",
    ]
    result = phone.companion.receive(extras) if receiver == RECEIVER else 0
    described = " ".join(filter(None, parts))
    return printed(f"Broadcasting: Intent {{ {described} }}", f"Broadcast completed: result={result}")


def _extras(args: list[str]) -> tuple[dict[str, str | int], list[str]]:
    extras: dict[str, str | int] = {}
    words, rest = iter(args), []
    for word in words:
        if word not in ("--es", "--ei"):
            rest.append(word)
            continue
        key, value = next(words, ""), next(words, None)
        if value is None or (word == "--ei" and not re.fullmatch(r"-?\d{1,9}", value)):
            raise Refused(f"{word} needs a key and a value of its type")
        extras[key] = int(value) if word == "--ei" else value
    return extras, rest
