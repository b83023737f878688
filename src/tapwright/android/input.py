"""What `input` can type, and how it says that it failed."""

import re
import shlex

_CHUNK = 100
_UNTYPABLE = re.compile(r"[^ -~]")


def untypable(text: str) -> str | None:
    """The first character that `input text` cannot type.

    One character outside the key map makes it type nothing at all. A newline or tab would press Enter or Tab.
    """
    found = _UNTYPABLE.search(text)
    return found[0] if found else None


def text_commands(text: str) -> list[str]:
    """`input text` turns `%s` into a space and has no escape for it, so the two are typed by separate calls."""
    pieces = re.split(r"(?<=%)(?=s)", text)
    chunks = (piece[start : start + _CHUNK] for piece in pieces for start in range(0, len(piece), _CHUNK))
    return [f"input text {shlex.quote(chunk)}" for chunk in chunks]


def refused_injection(output: str) -> bool:
    return "INJECT_EVENTS" in output
