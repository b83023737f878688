"""From a device's name to a `Phone`."""

import os
from contextlib import ExitStack
from dataclasses import dataclass, field

from tapwright.clock import Clock, SystemClock
from tapwright.drivers.adb.driver import AdbDriver
from tapwright.drivers.adb.server import Server
from tapwright.drivers.protocol import Driver
from tapwright.errors import UsageError, suggestion
from tapwright.phone.ownership import Ownership
from tapwright.phone.phone import Phone

DEMO = "demo"
DRIVERS = ("auto", "adb")
_PLANNED_DRIVERS = ("companion", "appium")


def connect(device: str | None = None, *, driver: str = "auto", wait: float = 0) -> Phone:
    """Takes a phone for this program's use, until it is closed.

    `device` is a serial, `host:port` or `demo`; by default `ANDROID_SERIAL`, or else the only phone.
    If another program has the phone, this waits `wait` seconds for it.
    """
    return Route(device, driver, wait).open("a Python program")


@dataclass(frozen=True)
class Route:
    """The way to one phone. Making one touches nothing."""

    device: str | None = None
    driver: str = "auto"
    wait: float = 0
    clock: Clock = field(default_factory=SystemClock)
    server: Server | None = None

    def __post_init__(self) -> None:
        if self.driver in _PLANNED_DRIVERS:
            raise UsageError(f"this release has no {self.driver} driver; use adb")
        if self.driver not in DRIVERS:
            raise UsageError(f"unknown driver `{self.driver}`{suggestion(self.driver, DRIVERS) or '; use auto or adb'}")
        if self.wait < 0:
            raise UsageError("the time to wait for a phone cannot be negative")

    @property
    def name(self) -> str | None:
        return self.device or os.environ.get("ANDROID_SERIAL") or None

    @property
    def private(self) -> bool:
        """Whether it leads to a fresh virtual phone, which no other process can reach."""
        return self.name == DEMO and self.server is None

    def adb(self) -> Server:
        """The adb server, running."""
        server = self.server or Server.from_environment()
        server.start()
        return server

    def observe(self, resources: ExitStack) -> Driver:
        """A driver without ownership, for reads that disturb nobody. `resources` closes it."""
        server = _private_demo(resources, self.clock) if self.private else self.adb()
        driver = AdbDriver(server, server.pick(self.name), self.clock)
        resources.callback(driver.close)
        return driver

    def open(self, purpose: str) -> Phone:
        """`purpose` is what another process is told when it wants the same phone."""
        with ExitStack() as resources:
            driver = self.observe(resources)
            if not self.private:
                resources.callback(Ownership(driver.device, purpose, self.wait).release)
            return Phone(driver, self.clock, resources.pop_all())


def _private_demo(resources: ExitStack, clock: Clock) -> Server:
    from tapwright.virtual import AdbServer, VirtualPhone  # real phones should not pay for this import

    return Server(port=resources.enter_context(AdbServer(VirtualPhone(DEMO, clock=clock))).port)
