"""The apps that every virtual phone starts with."""

from tapwright.virtual.apps.launcher import Launcher
from tapwright.virtual.apps.messages import Messages
from tapwright.virtual.apps.music import Music
from tapwright.virtual.apps.settings import Settings

__all__ = ["Launcher", "Messages", "Music", "Settings"]
