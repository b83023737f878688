"""Where a phone is served: in this process, or on a worker."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from tapwright.hub.orders import Order
from tapwright.runs.traces import Trace

Tell = Callable[[dict[str, Any]], None]
"""Gets each event of a task, as JSON with a `type`."""


@dataclass(frozen=True)
class Assignment:
    task_id: str
    device_id: str
    order: Order
    expires: float
    """When it may no longer start, on the calendar clock."""
    choosy: bool = False
    """Whether another phone could take it, so that a locked one should pass it on."""


class Interrupted(Exception):
    """The task may have begun, and how it ended will never be known."""


class NotStarted(Exception):
    """The task certainly did not begin, and can go back in the queue. Its text, if any, says why."""


class Station(Protocol):
    kind: str
    """`adb`, `dial-in` or `worker`."""

    @property
    def problem(self) -> str | None:
        """Why the phone cannot take a task now. It is asked often, and must not wait for anything."""

    def run(self, assignment: Assignment, tell: Tell, stop: threading.Event) -> Trace:
        """Returns only once the phone is free again, also after `stop`. The run is in this host's log by then.

        Raises `UsageError`, `Interrupted` or `NotStarted`.
        """

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        """One call of `Desk`, named by the request's `call`. Raises `TapwrightError`."""


class Cluster(Protocol):
    """Workers on other hosts. It adds their phones to the fleet."""

    def rejoin(self, assignment: Assignment, tell: Tell, stop: threading.Event) -> Trace:
        """`Station.run`, for a task that an earlier life of the hub has released."""

    def close(self) -> None: ...
