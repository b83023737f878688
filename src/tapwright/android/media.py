"""Media sessions, from `dumpsys media_session`."""

import re
from dataclasses import dataclass, field

from tapwright.android.dumpsys import is_whole

_STATES = (
    "none",
    "stopped",
    "paused",
    "playing",
    "fast-forwarding",
    "rewinding",
    "buffering",
    "error",
    "connecting",
    "skipping",
    "skipping",
    "skipping",
)


@dataclass(frozen=True)
class MediaSession:
    """`track` is normally "title, artist, album". Over adb its commas are not escaped, so the parts are known only
    if none has a comma of its own.
    """

    package: str
    state: str
    track: str
    active: bool
    title: str = field(default="", compare=False)
    artist: str = field(default="", compare=False)
    album: str = field(default="", compare=False)


def state_name(number: int) -> str:
    return _STATES[number] if 0 <= number < len(_STATES) else f"state {number}"


def parse_media_sessions(dump: str) -> list[MediaSession] | None:
    if not is_whole(dump) or "MEDIA SESSION SERVICE" not in dump:
        return None
    return [_session(entry) for entry in re.split(r"^ +ownerPid=", dump, flags=re.MULTILINE)[1:]]


def _session(entry: str) -> MediaSession:
    package = re.search(r"^ +package=(\S+)", entry, re.MULTILINE)
    # `state=3` up to Android 13 and `state=PLAYING(3)` after; only the number is in both.
    state = re.search(r"^ +state=PlaybackState \{state=(?:\w+\()?(\d+)", entry, re.MULTILINE)
    track = re.search(r"^ +metadata: ?size=\d+, description=(.*?)\s*(?:^ +queueTitle=|\Z)", entry, re.M | re.S)
    parts = ["" if part == "null" else part for part in track[1].split(", ")] if track else []
    return MediaSession(
        package[1] if package else "",
        state_name(int(state[1]) if state else 0),
        ", ".join(filter(None, parts)),
        bool(re.search(r"^ +active=true", entry, re.MULTILINE)),
        *(parts if len(parts) == 3 else ()),
    )
