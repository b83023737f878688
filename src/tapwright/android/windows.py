"""The window manager's list of windows, which knows what a UI dump leaves out: the keyboard, bars and overlays."""

import re
from dataclasses import dataclass

from tapwright.android.dumpsys import is_whole
from tapwright.geometry import Rect

# Android 8 prints types and flags as numbers; later releases print names.
_TYPES = {"2000": "STATUS_BAR", "2011": "INPUT_METHOD", "2013": "WALLPAPER", "2019": "NAVIGATION_BAR"}
_FLAGS = {"NOT_TOUCHABLE": 0x10, "SECURE": 0x2000}

_WINDOW = r"Window\{(\w+) u\d+ (.*?)(?: EXITING)?\}"
# Stops at the next heading: Android 12 and later repeat some windows further down.
_ENTRY = re.compile(rf"^  Window #\d+ {_WINDOW}:$(.*?)(?=^  Window #|^  [A-Z][\w ]+:$|^  mGlobalConf|\Z)", re.M | re.S)
_FRAME = re.compile(r"(?:\bmFrame|\sframe)=\[(-?\d+),(-?\d+)\]\[(-?\d+),(-?\d+)\]")
_PIECE = re.compile(r"\((-?\d+),(-?\d+),(-?\d+),(-?\d+)\)")


@dataclass(frozen=True)
class SystemWindow:
    token: str
    title: str
    package: str
    type: str
    touchable: tuple[Rect, ...]
    secure: bool

    @property
    def is_keyboard(self) -> bool:
        return self.type == "INPUT_METHOD"

    @property
    def is_bar(self) -> bool:
        return self.type.startswith(("STATUS_BAR", "NAVIGATION_BAR"))


def parse_windows(dump: str) -> list[SystemWindow] | None:
    """The visible windows of the default display, topmost first, from `dumpsys window windows`."""
    entries = _ENTRY.findall(dump.replace("\r\n", "\n"))
    if not entries or not is_whole(dump):
        return None
    return [_window(token, title, body) for token, title, body in entries if _shows(body)]


def _field(pattern: str, body: str) -> str | None:
    found = re.search(pattern, body)
    return found[1] if found else None


def _shows(body: str) -> bool:
    visible = _field(r"\bisVisible=(\w+)", body) or _field(r"\bisReadyForDisplay\(\)=(\w+)", body)
    return visible == "true" and _field(r"\bmDisplayId=(\d+)", body) in ("0", None)


def _window(token: str, title: str, body: str) -> SystemWindow:
    kind = _field(r"\sty=(\w+)", body) or ""
    flags = _field(r"\sfl=([^\n}]*)", body) or ""
    if number := _field(r"^#?([0-9a-f]+)\b", flags):
        flags = " ".join(name for name, bit in _FLAGS.items() if int(number, 16) & bit)
    # The keyboard's frame spans the display, and so does the taskbar's: only the region says what takes touches.
    region = _field(r"touchable region=SkRegion\((.*)\)", body)
    rects = _FRAME.findall(body)[:1] if region is None else _PIECE.findall(region)
    touchable = () if "NOT_TOUCHABLE" in flags.split() else tuple(Rect(*map(int, rect)) for rect in rects)
    package = _field(r"\bpackage=(\S+)", body) or ""
    return SystemWindow(token, title, package, _TYPES.get(kind, kind), touchable, "SECURE" in flags.split())


def parse_focused_window(dump: str) -> tuple[str, str] | None:
    """The token and title of the window that takes keys. Each display prints a line, and idle ones say `null`."""
    found = re.search(rf"\bmCurrentFocus={_WINDOW}\s*$", _focused_display(dump), re.MULTILINE)
    return (found[1], found[2]) if found else None


def parse_foreground(dump: str) -> tuple[str, str] | None:
    """The package and class of the activity in front, from the window dumps or `dumpsys activity activities`."""
    # Android 13 closes a brace right after the class.
    record = r"\b(?:mFocusedApp=|ResumedActivity: ).*?ActivityRecord\{\w+ u\d+ ([\w.]+)/([^\s}]+)"
    found = re.search(record, _focused_display(dump))
    return (found[1], found[2]) if found else None


def _focused_display(dump: str) -> str:
    """The dump from the display in use onwards, followed by the rest."""
    heading = re.search(rf"Display: mDisplayId={_field(r'mTopFocusedDisplayId=([0-9]+)', dump) or 0}\b", dump)
    return dump[heading.start() :] + "\n" + dump if heading else dump


def parse_display(displays: str) -> Rect | None:
    """The default display as it is turned now, from `dumpsys window displays`."""
    found = re.search(r"Display: mDisplayId=0\b.*?\bcur=(\d+)x(\d+)", displays, re.DOTALL)
    return Rect(0, 0, int(found[1]), int(found[2])) if found else None


def parse_opener(activities: str, package: str) -> str | None:
    """The app that started the topmost activity of `package`, from `dumpsys activity activities`."""
    record = (
        rf"Hist +#\d+: ActivityRecord\{{\w+ u\d+ {re.escape(package)}/(?:(?!Hist +#).)*?\blaunchedFromPackage=(\S+)"
    )
    found = re.search(record, activities, re.DOTALL)
    return found[1] if found and found[1] != "null" else None


def parse_keyboard_shown(input_method: str) -> bool | None:
    shown = _field(r"\bmInputShown=(true|false)", input_method)
    return None if shown is None else shown == "true"
