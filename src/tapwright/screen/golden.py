"""Comparing all of a screen's texts with those that it should have."""

from dataclasses import dataclass

from tapwright.screen.text import search, tidy
from tapwright.screen.tree import Screen


@dataclass(frozen=True)
class Golden:
    """Order and repeats do not count. A pattern stands for one or more whole texts, such as a time."""

    texts: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()

    def compare(self, screen: Screen) -> "Difference":
        shown, wanted = texts_of(screen), dict.fromkeys(map(tidy, self.texts))
        fitting = {pattern: {text for text in shown if fits(pattern, text)} for pattern in self.patterns}
        return Difference(
            (*(text for text in wanted if text not in shown), *(p for p, found in fitting.items() if not found)),
            tuple(
                text for text in shown if text not in wanted and not any(text in found for found in fitting.values())
            ),
        )


@dataclass(frozen=True)
class Difference:
    missing: tuple[str, ...]
    unexpected: tuple[str, ...]

    def __bool__(self) -> bool:
        return bool(self.missing or self.unexpected)


def fits(pattern: str, text: str) -> bool:
    return search(rf"\A(?:{pattern})\Z", text) is not None


def texts_of(screen: Screen) -> list[str]:
    """Without the hint of a field that holds text, which only some drivers can see."""
    labels = (label for node in screen.labelled() for label in (node.text or node.hint, node.description))
    return list(dict.fromkeys(filter(None, map(tidy, labels))))
