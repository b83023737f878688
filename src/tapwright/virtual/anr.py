"""An app whose main thread is blocked, and what Android does once an input has waited 5 s for it."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from tapwright.virtual.views import Rect, button, column, frame, text
from tapwright.virtual.windows import Window, WindowType, identity

if TYPE_CHECKING:
    from tapwright.virtual.app import App

TIMEOUT = 5.0


@dataclass
class Hang:
    app: App
    frames: tuple[str, ...]
    watched: bool = False
    asking: bool = False  # Whether the dialog shows.

    def watch(self) -> None:
        """An input has begun to wait. A blocked app that gets none is never reported."""
        if not self.watched:
            self.watched = True
            self.app.phone.schedule(TIMEOUT, self._report)

    def end(self) -> None:
        if self.app.hang is self:
            queued, self.app.queued, self.app.hang = self.app.queued, None, None
            for _, effect in queued or ():
                if self.app.phone.foreground is self.app:
                    self.app.phone.dispatch(effect)

    def dialog(self) -> Window:
        panel = column(
            text(f"{self.app.label} isn't responding", id="android:id/alertTitle", height=160),
            button("Close app", lambda: self.app.phone.stop(self.app), id="android:id/aerr_close"),
            button("Wait", self._wait, id="android:id/aerr_wait"),
            id="android:id/parentPanel",
            pad=40,
        )
        title, root = f"Application Not Responding: {self.app.package}", frame(frame(panel, id="android:id/content"))
        return Window(title, "android", WindowType.SYSTEM_ALERT, Rect(70, 940, 1010, 1460), root, modal=True)

    def _wait(self) -> None:
        self.asking = self.watched = False
        self.watch()

    def _report(self) -> None:
        app, phone = self.app, self.app.phone
        if app.hang is not self:
            return
        self.asking = True
        component = f"{app.package}/{app.shown_activity}"
        window = f"{identity(app.title)} {app.title} (server)"
        reason = f"Input dispatching timed out ({window} is not responding. Waited 5001ms for MotionEvent)"
        for line in (f"ANR in {app.package} ({component})", f"PID: {app.pid}", f"Reason: {reason}"):
            phone.write_log("E", "ActivityManager", line)
        lines = [
            f"Process: {app.package}",
            f"PID: {app.pid}",
            f"UID: {app.uid}",
            f"Package: {app.package} v{app.version_code}",
            "Foreground: Yes",
            f"Activity: {component}",
            f"Subject: {reason}",
            "",
            f"----- pid {app.pid} at {datetime.fromtimestamp(phone.wall_time(), UTC):%F %T.%f000%z} -----",
            f"Cmd line: {app.package}",
            "",
            "DALVIK THREADS (2):",
            '"main" prio=5 tid=1 Runnable',
            '  | group="main" sCount=0 ucsCount=0 flags=0 obj=0x72a4c1f8 self=0xb400007a1c2d7be0',
            *(f"  at {call}" for call in self.frames),
            "",
            '"FinalizerDaemon" daemon prio=5 tid=7 Waiting',
            "  at java.lang.Object.wait(Native method)",
            "",
            f"----- end {app.pid} -----",
        ]
        phone.anrs.append((phone.wall_time(), "\n".join(lines)))
