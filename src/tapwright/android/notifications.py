"""Posted notifications, from `dumpsys notification --noredact`."""

import re
from dataclasses import dataclass

from tapwright.android.dumpsys import is_whole

_TEXTS = ("title", "title.big", "text", "bigText", "subText", "infoText", "summaryText", "textLines")
_ONGOING = {"ONGOING_EVENT": 0x2, "FOREGROUND_SERVICE": 0x40}
# The shell is thought to get the real text. Should a phone hide it there too, only the English wording is known.
_PLACEHOLDER = "Sensitive notification content hidden"
_RECORD = re.compile(r"^    NotificationRecord\(0x[0-9a-f]+: pkg=(\S+)", re.MULTILINE)
# Text is printed as it is and may span lines, so a value runs until the next key at the same depth.
_EXTRAS = re.compile(r"^( +)extras=\{\n(.*?)^\1\}$", re.MULTILINE | re.DOTALL)
_SECTION = re.compile(r"^  (?:[A-Z][\w ]* (?:List|notifications):|m[A-Z]\w+=)", re.MULTILINE)


@dataclass(frozen=True)
class Notification:
    """`updated` is in seconds on the phone's own calendar clock. `texts` holds the title, the text and the rest."""

    key: str
    package: str
    updated: float
    title: str
    text: str
    texts: tuple[str, ...]
    actions: tuple[str, ...]
    redacted: bool = False
    """Android 15 and later replace text that holds a one-time code."""
    need_unlock: tuple[str, ...] = ()
    """The actions that open something."""
    ongoing: bool = False


def parse_notifications(dump: str) -> list[Notification] | None:
    if not is_whole(dump) or "Notification Manager state" not in dump:
        return None
    # The heading is absent when there are none. Enqueued and snoozed ones follow in the same layout.
    _, _, live = dump.replace("\r\n", "\n").partition("\n  Notification List:\n")
    parts = _RECORD.split(_SECTION.split(live, maxsplit=1)[0])
    return [_notification(package, body) for package, body in zip(parts[1::2], parts[2::2], strict=True)]


def _notification(package: str, body: str) -> Notification:
    # What follows `publicNotification=` is the lock screen's stand-in.
    own = re.split(r"^ +publicNotification=", body, maxsplit=1, flags=re.MULTILINE)[0]
    key = re.search(r"^ +key=(.*)$", own, re.MULTILINE)
    updated = re.findall(r"^ +mUpdateTimeMs=(\d+)", body, re.MULTILINE)
    block = _EXTRAS.search(own)
    extras = _extras(block[2]) if block else {}
    flags = re.search(r"^ +flags=(.*)$", own, re.MULTILINE)
    return Notification(
        key[1] if key else "",
        package,
        int(updated[-1]) / 1000 if updated else 0.0,
        extras.get("android.title", ""),
        extras.get("android.text", ""),
        tuple(dict.fromkeys(text for name in _TEXTS if (text := extras.get(f"android.{name}")))),
        tuple(re.findall(r'^ +\[\d+\] "(.*)" -> ', own, re.MULTILINE)),
        redacted=extras.get("android.text") == _PLACEHOLDER,
        ongoing=bool(flags and _is_ongoing(flags[1].strip())),
    )


def _is_ongoing(flags: str) -> bool:
    """They are in hex up to Android 14, and by name after."""
    if re.fullmatch("0x[0-9a-f]+", flags):
        return bool(int(flags, 16) & sum(_ONGOING.values()))
    return not _ONGOING.keys().isdisjoint(flags.split("|"))


def _extras(block: str) -> dict[str, str]:
    depth = len(block) - len(block.lstrip(" "))
    parts = re.split(rf"^ {{{depth}}}([\w.:-]+)=", block, flags=re.MULTILINE)
    extras = {}
    for name, value in zip(parts[1::2], parts[2::2], strict=True):
        if re.match(r"\S+\[\] \(\d+\)", value):
            extras[name] = "\n".join(re.findall(r"^ +\[\d+\] (.*)$", value, re.MULTILINE))
        elif found := re.fullmatch(r"\S+ \((.*)\)\s*", value, re.DOTALL):
            extras[name] = found[1]
    return extras
