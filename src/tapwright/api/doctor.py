"""What stands between this computer and a run, and how to fix it. It sends no input."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Literal

from tapwright.android.lock import Lock
from tapwright.android.properties import blocks_input
from tapwright.api.connect import Route
from tapwright.drivers.adb.driver import INPUT_BLOCKED, AdbDriver
from tapwright.errors import Cause, PhoneError, TapwrightError
from tapwright.home import run_log_path
from tapwright.phone.gate import obstacle
from tapwright.runs.log import RunLog

Verdict = Literal["ok", "warning", "problem", "skipped"]
UNATTENDED = (
    "unattended runs cannot pass a secure lock: Tapwright never types a PIN, so leave the phone unlocked, "
    "or give a spare phone a swipe lock or none"
)


@dataclass(frozen=True)
class Finding:
    subject: str
    verdict: Verdict
    detail: str
    cause: Cause | None = None
    seconds: float | None = None

    @classmethod
    def of(cls, subject: str, error: TapwrightError) -> "Finding":
        return cls(subject, "problem", error.message, error.cause)


def examine(route: Route) -> Iterator[Finding]:
    """The named phone, or every attached one."""
    try:
        RunLog(run_log_path()).prepare()
        yield Finding("run log", "ok", str(run_log_path()))
    except TapwrightError as error:
        yield Finding.of("run log", error)
    names = [route.name]
    if not route.private:
        try:
            server = route.adb()
            attached = server.devices()
        except TapwrightError as error:
            yield Finding.of("adb", error)
            return
        yield Finding("adb", "ok", f"the server at {server} answers")
        names = names if route.name or not attached else [one.serial for one in attached]
    for name in names:
        try:
            yield from _examine_phone(replace(route, device=name))
        except PhoneError as error:
            yield Finding.of(name or "phone", error)


def _examine_phone(route: Route) -> Iterator[Finding]:
    with ExitStack() as resources:
        driver = route.observe(resources)
        device, status = driver.device, driver.status()
    name = device.serial
    yield Finding(name, "ok", f"{device.model}, Android {device.android} (API {device.api})")
    if error := obstacle(status):
        yield Finding.of(f"{name} lock", error)
    else:
        state = "a swipe lock, which a run dismisses" if status.lock is Lock.SWIPE else "unlocked"
        yield Finding(f"{name} lock", "ok", state + ("" if status.awake else "; the screen is off, and a run wakes it"))
    # Android 17 does not tell whether a credential is set, so the warning cannot depend on that.
    yield Finding(f"{name} lock", "warning", UNATTENDED)
    if isinstance(driver, AdbDriver) and blocks_input(driver.properties):
        yield Finding(f"{name} input", "problem", INPUT_BLOCKED, Cause.INPUT_BLOCKED)
