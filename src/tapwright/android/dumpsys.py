"""The shape that all of `dumpsys` shares: blocks marked by indentation, and a note when it gave up."""

import re

_CUT_SHORT = re.compile(r"^\*\*\* SERVICE '.*' DUMP TIMEOUT|^Can't find service: ", re.MULTILINE)


def is_whole(dump: str) -> bool:
    return bool(dump.strip()) and not _CUT_SHORT.search(dump)


def indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def block(dump: str, heading: str) -> list[str] | None:
    """The lines indented under the first line that is exactly `heading`, stripped."""
    lines = dump.splitlines()
    start = next((index for index, line in enumerate(lines) if line.strip() == heading), None)
    if start is None:
        return None
    rest = lines[start + 1 :]
    end = next((i for i, line in enumerate(rest) if line.strip() and indent(line) <= indent(lines[start])), len(rest))
    return [line.strip() for line in rest[:end]]
