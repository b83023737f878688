"""Notifications and media sessions, as the companion describes them."""

from collections.abc import Mapping
from typing import Any

from tapwright.android.media import MediaSession, state_name
from tapwright.android.notifications import Notification


def session_of(one: Mapping[str, Any]) -> MediaSession:
    parts = {name: one.get(name) or "" for name in ("title", "artist", "album")}
    track = ", ".join(filter(None, parts.values()))
    return MediaSession(one["package"], state_name(one["state"]), track, active=True, **parts)


def notification_of(one: Mapping[str, Any]) -> Notification:
    return Notification(
        one["key"],
        one["package"],
        one["posted_ms"] / 1000,
        one.get("title") or "",
        one.get("text") or "",
        tuple(one["texts"]),
        tuple(action["title"] for action in one["actions"]),
        bool(one["redacted"]),
        tuple(action["title"] for action in one["actions"] if action["needs_unlock"]),
        bool(one.get("ongoing")),
    )
