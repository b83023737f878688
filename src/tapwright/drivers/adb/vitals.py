"""Vitals from the shell."""

from typing import Any

from tapwright.android.vitals import cpu_percent, parse_battery, parse_load, parse_memory, parse_storage
from tapwright.clock import Clock
from tapwright.drivers.adb.shell import Shell

_SAMPLE_SECONDS = 0.5


def read_levels(shell: Shell) -> dict[str, Any]:
    memory, battery, storage = (
        shell.run(line).text for line in ("cat /proc/meminfo", "dumpsys battery", "df -k /data")
    )
    return {**parse_memory(memory), **parse_battery(battery), **parse_storage(storage)}


def read_load(shell: Shell, clock: Clock) -> dict[str, Any]:
    earlier = shell.run("cat /proc/stat").text
    clock.sleep(_SAMPLE_SECONDS)
    later = shell.run("cat /proc/stat /proc/loadavg /proc/meminfo").text
    swap = {name: size for name, size in parse_memory(later).items() if name.startswith("swap")}
    return {"cpu_percent": cpu_percent(earlier, later), "load": parse_load(later), **swap}
