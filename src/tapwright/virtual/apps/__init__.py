"""The apps that every virtual phone starts with."""

from tapwright.virtual.apps.launcher import Launcher
from tapwright.virtual.apps.messages import Messages
from tapwright.virtual.apps.music import Music
from tapwright.virtual.apps.settings import Settings
from tapwright.virtual.apps.workout import Workout

__all__ = ["Launcher", "Messages", "Music", "Settings", "Workout"]
