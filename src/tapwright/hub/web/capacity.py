"""Room for many phones: each holds a connection, and each that the operator uses holds a thread."""

import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from anyio import to_thread

_THREADS = 400
_OPEN_FILES = (65_536, 10_240)  # macOS refuses more than the second, whatever its hard limit says


@asynccontextmanager
async def make_room(app: object) -> AsyncIterator[None]:
    to_thread.current_default_thread_limiter().total_tokens = _THREADS
    allow_open_files()
    yield


def spare_the_collector() -> None:
    """A full collection stops every thread, and would go through all that was imported each time."""
    gc.freeze()


def allow_open_files() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for wanted in _OPEN_FILES:
            limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            with suppress(ValueError, OSError):
                if 0 <= soft < limit:
                    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
                return
