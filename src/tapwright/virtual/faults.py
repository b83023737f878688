"""Ways for the phone to misbehave. docs/virtual-phone.md describes each."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tapwright.virtual.phone import VirtualPhone


@dataclass(slots=True)
class Faults:
    drop_taps: int = 0
    drop_taps_on: str = ""
    slow_screen: float = 0.0
    failed_dumps: int = 0
    killed_dumps: int = 0
    empty_window_dumps: bool = False
    unreadable_lock: bool = False
    refuse_injection: bool = False
    secure_folder: bool = False
    screenshot_warning: bool = False
    hang: str = ""
    drop_link: str = ""
    dump_seconds: float = 0.0
    input_seconds: float = 0.0
    screen_timeout: float | None = None
    admin_blocks_services: bool = False
    restricted_settings: bool = False
    advanced_protection: bool = False
    redact_codes: bool = False
    redact_dumpsys: bool = False


def _drop_a_row_tap(phone: VirtualPhone) -> None:
    phone.faults.drop_taps, phone.faults.drop_taps_on = 1, "row:"


FAULTS: Mapping[str, Callable[[VirtualPhone], None]] = {
    "secure-lock": lambda phone: phone.lock("secure"),
    "swipe-lock": lambda phone: phone.lock("swipe"),
    "dozing": lambda phone: phone.doze(),
    "dozing-locked": lambda phone: phone.doze(then_lock="secure"),
    "fingerprint": lambda phone: phone.prompt_fingerprint(),
    "dropped-tap": _drop_a_row_tap,
    "slow-screen": lambda phone: setattr(phone.faults, "slow_screen", 2.0),
    "failed-dump": lambda phone: setattr(phone.faults, "failed_dumps", 2),
    "unreadable-lock": lambda phone: setattr(phone.faults, "unreadable_lock", True),
    "signed-out": lambda phone: setattr(phone.app("demo.music"), "signed_out", True),
    "update-required": lambda phone: setattr(phone.app("demo.music"), "update_required", True),
    "paused-song": lambda phone: phone.app("demo.music").load("Blue Harbour", playing=False),
    "companion": lambda phone: phone.companion.install(),
}
