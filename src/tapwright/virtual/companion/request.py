"""What an operation is given. It runs while the phone is held."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tapwright.virtual.companion.messages import Arguments
from tapwright.virtual.companion.process import Process
from tapwright.virtual.companion.tokens import Token
from tapwright.virtual.stream import Stream

if TYPE_CHECKING:
    from tapwright.virtual.phone import VirtualPhone


@dataclass(frozen=True)
class Request:
    phone: VirtualPhone
    process: Process
    arguments: Arguments
    token: Token
    stream: Stream
