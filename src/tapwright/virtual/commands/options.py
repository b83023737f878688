"""Command-line options, of which only the declared ones are accepted."""

from dataclasses import dataclass

from tapwright.virtual.shell import Refused


@dataclass(frozen=True)
class Options:
    given: dict[str, list[str]]
    operands: list[str]

    def __contains__(self, name: str) -> bool:
        return name in self.given

    def get(self, name: str) -> str:
        return self.given.get(name, [""])[-1]

    def only_operand(self) -> str:
        if len(self.operands) != 1:
            raise Refused("expected one operand")
        return self.operands[0]


def parse_options(args: list[str], flags: str = "", valued: str = "") -> Options:
    """As in Android's own commands, the options end at the first operand."""
    given: dict[str, list[str]] = {}
    rest = list(args)
    while rest and rest[0].startswith("-"):
        name = rest.pop(0)
        if name in flags.split():
            given[name] = [""]
        elif name in valued.split() and rest:
            given.setdefault(name, []).append(rest.pop(0))
        else:
            raise Refused(f"unknown or incomplete option {name}")
    options = Options(given, rest)
    if options.get("--user") not in ("", "0", "current"):
        raise Refused("only user 0 exists")
    return options


def number(word: str) -> int:
    if not word.isdecimal():
        raise Refused(f"not a number: {word}")
    return int(word)
