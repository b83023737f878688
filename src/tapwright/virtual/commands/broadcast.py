"""`am broadcast`, which reports the same success whether or not anybody received it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tapwright.virtual.commands.options import parse_options
from tapwright.virtual.companion.app import PACKAGE, RECEIVER
from tapwright.virtual.grants import Component, component
from tapwright.virtual.shell import Refused, ShellResult, printed

if TYPE_CHECKING:
    from tapwright.virtual.phone import VirtualPhone

_FLAGS = {"--include-stopped-packages": 0x20, "--receiver-foreground": 0x10000000}
_FROM_SHELL = 0x400000
_PAIR_RECEIVER, _PAIRS_FROM_VERSION = Component(PACKAGE, f"{PACKAGE}.PairReceiver"), 2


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
    result, data = 0, ""
    if receiver == RECEIVER:
        result = phone.companion.receive(extras)
    elif receiver == _PAIR_RECEIVER and phone.companion.installed and phone.companion.version >= _PAIRS_FROM_VERSION:
        result, data = _pair(phone, str(extras.get("address", "")), str(extras.get("code", "")))
    described = " ".join(filter(None, parts))
    ending = f"Broadcast completed: result={result}" + (f', data="{data}"' if data else "")
    return printed(f"Broadcasting: Intent {{ {described} }}", ending)


def _pair(phone: VirtualPhone, address: str, code: str) -> tuple[int, str]:
    address, code = address if "://" in address else f"https://{address}", re.sub(r"[-\s]", "", code).upper()
    if not re.fullmatch(r"(?i)https?://[^\s/@?#]+(/[^\s?#]*)?", address):
        return 7702, "The address must look like https://hub.example:8443."
    if not re.fullmatch("[A-Z0-9]{8}", code):
        return 7702, "The code has eight letters and digits."
    if not address.lower().startswith("https:"):
        return 7703, ""  # only the owner may choose http, and here that is a call of `dial`
    try:
        return 7701, phone.companion.dial(address.rstrip("/"), code).device_id
    except ConnectionError as error:
        return 7704, str(error)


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
