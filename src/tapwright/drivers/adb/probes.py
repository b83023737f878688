"""Questions that one `dumpsys` answers, for any driver with a shell."""

from tapwright.android.dispatch import parse_backlog
from tapwright.android.media import MediaSession, parse_media_sessions
from tapwright.android.notifications import Notification, parse_notifications
from tapwright.android.windows import parse_keyboard_shown
from tapwright.drivers.adb.shell import Shell


def keyboard_shown(shell: Shell) -> bool:
    # The keyboard's window stays visible while it slides away, when Back already goes to the app.
    return parse_keyboard_shown(shell.run("dumpsys input_method | grep mInputShown=").text) is not False


def input_backlog(shell: Shell, package: str) -> float | None:
    return parse_backlog(shell.run("dumpsys input").text, package)


def media(shell: Shell) -> list[MediaSession] | None:
    return parse_media_sessions(shell.run("dumpsys media_session").text)


def notifications(shell: Shell) -> list[Notification] | None:
    return parse_notifications(shell.run("dumpsys notification --noredact").text)
