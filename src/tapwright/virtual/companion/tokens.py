"""The tokens that broadcasts have handed over."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

_MAX_TOKENS = 32


@dataclass
class Token:
    identity: str
    idle: int
    used: float


class Tokens:
    def __init__(self) -> None:
        self._valid: dict[str, Token] = {}  # The one unused for longest comes first.

    def add(self, extras: Mapping[str, str | int], now: float) -> bool:
        # An extra of the wrong type reads as absent.
        secret, identity, idle = extras.get("token"), extras.get("identity"), extras.get("idle")
        if not isinstance(secret, str) or not re.fullmatch("[0-9a-fA-F]{32,128}", secret):
            return False
        self._expire(now)
        self._valid.pop(secret, None)
        idle = min(max(idle, 60), 3600) if isinstance(idle, int) else 600
        self._valid[secret] = Token(identity if isinstance(identity, str) else "", idle, now)
        if len(self._valid) > _MAX_TOKENS:
            del self._valid[next(iter(self._valid))]
        return True

    def use(self, secret: str, now: float) -> Token | None:
        self._expire(now)
        if token := self._valid.pop(secret, None):
            self._valid[secret], token.used = token, now
        return token

    def _expire(self, now: float) -> None:
        self._valid = {secret: token for secret, token in self._valid.items() if now - token.used < token.idle}
