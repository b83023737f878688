"""`dumpsys dropbox`, the one place where the shell user can read an ANR's stack."""

from __future__ import annotations

import zlib
from datetime import UTC, datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tapwright.virtual.phone import VirtualPhone


def anrs(phone: VirtualPhone) -> list[str]:
    lines = [f"Drop box contents: {len(phone.anrs)} entries", "Max entries: 1000", "Searching for: data_app_anr", ""]
    for time, report in phone.anrs:
        moment, size = datetime.fromtimestamp(time, UTC), len(zlib.compress(report.encode()))
        lines += ["=" * 40, f"{moment:%F %T} data_app_anr (compressed text, {size} bytes)", report, ""]
    return lines if phone.anrs else [*lines, "(No entries found.)"]
