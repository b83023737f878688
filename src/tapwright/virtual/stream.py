"""One stream between the host and something on the phone."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Stream:
    read: Callable[[int], bytes]  # Up to that many bytes; none at the end.
    write: Callable[[bytes], object]
    cut: Callable[[], object]  # Breaks the link that carries the stream.
    close: Callable[[], object]  # Ends this stream alone, from any thread.
    ended: Callable[[], bool]  # Whether either side has closed it.
    set_timeout: Callable[[float | None], object]  # Real seconds after which a read raises TimeoutError.
