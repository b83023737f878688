"""The replies to recent actions, which make it safe to send one again."""

import itertools
from collections.abc import Callable

from tapwright.virtual.companion.messages import Failure, Json

_KEPT = 32


class Clients:
    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._replies: dict[int, dict[int, Json]] = {}  # The client unheard for longest comes first.

    def add(self) -> int:
        client = next(self._numbers)
        self._replies[client] = {}
        if len(self._replies) > _KEPT:
            del self._replies[next(iter(self._replies))]
        return client

    def once(self, client: int, number: int, action: Callable[[], object]) -> Json:
        if client not in self._replies:
            raise Failure("outcome_unknown", "this client is not remembered")
        replies = self._replies[client] = self._replies.pop(client)
        if number not in replies:
            if number <= max(replies, default=0):
                raise Failure("outcome_unknown", "this action is not remembered")
            try:
                action()
                replies[number] = {}
            except Failure as failure:
                replies[number] = failure.reply
            if len(replies) > _KEPT:
                del replies[min(replies)]
        return replies[number]
