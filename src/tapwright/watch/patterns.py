"""Taking fields out of a text: by `"Set {set} of {sets}"`, or by a regex with named groups."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from tapwright.errors import UsageError
from tapwright.recipes.template import Template, fill
from tapwright.screen.text import compile_pattern, search, tidy
from tapwright.watch.values import SHAPES, Type, Values, typed

SKIP = "_"
_MARK = "\0"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]"
_EDGE = rf"(?:(?<!\w)|(?!\w)|(?<={_UNSPACED})|(?={_UNSPACED}))"


@dataclass(frozen=True)
class Pattern:
    regex: str
    types: Mapping[str, Type]
    tidied: bool = False
    """Whether it is meant for text with one kind of space, dash and quote."""

    @classmethod
    def whole(cls, name: str, kind: Type) -> "Pattern":
        """All of a text, or the first value of that type in it."""
        return cls.like(Template(f"{{{name}}}"), {name: kind})

    @classmethod
    def like(cls, template: str, types: Mapping[str, Type]) -> "Pattern":
        marks = {name: f"{_MARK}{name}{_MARK}" for name in (*types, SKIP)}
        parts = tidy(fill(template, marks)).split(_MARK)
        words, names = parts[::2], parts[1::2]
        if len(fields := [name for name in names if name != SKIP]) != len(set(fields)):
            raise UsageError("a pattern names each field once")
        if not all(words[1:-1]):
            raise UsageError("two fields need something between them")
        kinds = [types.get(name, "text") for name in names]
        regex = _start(words[0], kinds)
        for index, (name, kind) in enumerate(zip(names, kinds, strict=True)):
            before, after = re.escape(words[index]), words[index + 1]
            shape = ".*?" if name == SKIP else f"(?P<{name}>{SHAPES[kind]})"
            if kind != "text":
                # Never a part of a longer number. Apps differ on the space before a unit.
                shape = rf"(?<!\d[.,:]?){shape}(?![.,:]?\d)" if _stands_alone(words[index], after) else shape
                words[index + 1] = after.removeprefix(" ")
                shape += " ?" * after.startswith(" ")
            regex += before + shape
        regex += re.escape(words[-1]) + ("$" if not parts[-1] and kinds[-1:] == ["text"] else _EDGE * bool(parts[-1]))
        return cls(f"(?i){regex}", {name: types[name] for name in fields}, tidied=True)

    @classmethod
    def of_regex(cls, regex: str, types: Mapping[str, Type]) -> "Pattern":
        return cls(regex, {name: types[name] for name in compile_pattern(regex).groupindex})

    def capture(self, text: str) -> Values | None:
        """From the first line that matches, or else from all of the text."""
        for part in dict.fromkeys((*text.splitlines(), text)):
            if found := search(self.regex, tidy(part) if self.tidied else part):
                values = {name: typed(kind, found[name]) for name, kind in self.types.items()}
                return {name: value for name, value in values.items() if value is not None}
        return None


def _start(first: str, kinds: list[Type]) -> str:
    return _EDGE if first else "^" * (kinds[:1] == ["text"])


def _stands_alone(before: str, after: str) -> bool:
    """Not so in `{home}:{away}`, where the pattern itself puts the separator."""
    return not (before.endswith((".", ",", ":")) or after in (".", ",", ":"))
