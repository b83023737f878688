"""A watch's troubles as alerts: one when each has lasted, and one when it has passed."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Final, Literal

OFFLINE: Final = "offline"
_RECOVERED_FOR = 300.0
Kind = Literal["offline", "degraded", "recovered"]


@dataclass(frozen=True)
class Alert:
    kind: Kind
    message: str


class Health:
    """A trouble must last `patience` seconds, and be gone for as long, so that a flicker alerts nobody."""

    def __init__(self, patience: float, memory: dict[str, Any]) -> None:
        self._patience = patience
        self._alerted: dict[str, str] = dict(memory.get("alerted", {}))
        self._since: dict[str, float] = {}
        self._gone: dict[str, float] = {}
        self._recovered = -math.inf

    @property
    def memory(self) -> dict[str, Any]:
        return {"alerted": dict(self._alerted)}

    def name(self, troubles: Mapping[str, str], sound: bool, now: float) -> str:
        if OFFLINE in troubles:
            return OFFLINE
        if troubles or not sound:
            return "degraded"
        return "recovered" if self._alerted or now - self._recovered < _RECOVERED_FOR else "ok"

    def review(self, troubles: Mapping[str, str], sound: bool, now: float) -> Iterator[Alert]:
        """`troubles` are messages by code. Until the state is `sound`, a source that is not asked is not mended."""
        self._since = {code: self._since.get(code, now) for code in troubles}
        for code, message in troubles.items():
            # Offline already means that two heartbeats have been missed.
            if code not in self._alerted and (code == OFFLINE or now - self._since[code] >= self._patience):
                self._alerted[code] = message
                yield Alert(OFFLINE if code == OFFLINE else "degraded", message)
        absent = [code for code in self._alerted if code not in troubles and (sound or not code.startswith("source"))]
        self._gone = {code: self._gone.get(code, now) for code in absent}
        if passed := [code for code in absent if now - self._gone[code] >= self._patience]:
            over = "; ".join(self._alerted.pop(code).partition("; ")[0] for code in passed)
            self._recovered = now
            yield Alert("recovered", f"no longer so: {over}" + "; other troubles remain" * bool(troubles))
