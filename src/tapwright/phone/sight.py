"""Screens that a step may act on: read after the last action, settled, and checked against guards and pop-ups."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from tapwright.clock import Deadline, format_duration
from tapwright.drivers.protocol import Look, Status
from tapwright.errors import Cause, DeviceError, StepError
from tapwright.geometry import Point
from tapwright.phone.gate import is_clear
from tapwright.phone.handset import Handset
from tapwright.phone.rules import Dismissal
from tapwright.phone.scope import Scope
from tapwright.screen.outline import summary
from tapwright.screen.selector import Selector
from tapwright.screen.target import Miss
from tapwright.screen.tree import Screen

SETTLE = 2.5
"""Seconds that an action gets to show an effect, before a screen that looks as it did is believed."""

_KEPT = 2.0  # seconds for which a look serves the next step too
_LONGEST_WAIT = 5.0
_MOST_DISMISSALS = 5


@contextmanager
def tolerating_unreadable() -> Iterator[None]:
    """For input that must work on a screen that no dump can read."""
    try:
        yield
    except DeviceError as error:
        if error.cause is not Cause.SCREEN_UNREADABLE:
            raise


class Sight:
    def __init__(self, handset: Handset) -> None:
        self.handset = handset
        self.scope = Scope(handset.driver)
        self.screen: Screen | None = None
        """The last screen read, with every app's windows. It may be out of date."""
        self.once = False
        """Set while `retry` runs a step again, which takes one look for its target."""
        self._kept: Look | None = None
        self._read_at = 0.0
        self._before: int | None = None
        self._pressed = False

    @property
    def current(self) -> Screen | None:
        return self._kept.screen if self._kept else None

    @property
    def in_scope(self) -> bool:
        return self.screen is not None and self.scope.admits(self.screen.package)

    def forget(self) -> None:
        self._kept = None

    def act(
        self,
        action: str,
        call: Callable[[], None],
        points: tuple[Point, ...] = (),
        *,
        opens: bool = False,
        repeatable: bool = False,
    ) -> None:
        """Sends input, after which the screen must be read again. `opens` says that it may lead to another app."""
        screen, self._kept = self.current, None
        self._before = screen.signature if screen else None
        self._pressed = opens
        self.handset.send(action, call, points, screen, repeatable)

    def screens(self, limit: Deadline, target: Selector | None = None) -> Iterator[Screen]:
        """Each readable screen until the limit, and at least one. A failed read is never given as an empty screen.

        After acting, the caller may go on iterating to see the result.
        """
        handset = self.handset
        if self.once:
            limit = replace(limit, seconds=0)
        # A step that looks once still waits for a screen that can be judged.
        patience = limit if limit.seconds else replace(limit, seconds=handset.rules.step_timeout)
        cleared: list[Dismissal] = []
        dismissals = 0
        while True:
            look = self._settled()
            inputs = handset.inputs
            if look.screen:
                showing = handset.rules.showing(look.screen, target)
                cleared = [rule for rule in cleared if rule in showing]
                if dismissals < _MOST_DISMISSALS and (rule := next((r for r in showing if r not in cleared), None)):
                    dismissals += 1
                    cleared.append(rule)
                    self._dismiss(rule)
                    continue
                screen = self.scope.narrow(look.screen)
                self.heed_guards(screen, target, loosely=False)
                yield screen
                if handset.inputs != inputs:
                    continue
            if (limit if look.screen and self.in_scope else patience).expired:
                if look.screen is None:
                    raise DeviceError(Cause.SCREEN_UNREADABLE, f"the screen cannot be read: {look.problem}")
                return
            self.wait()

    def one(self, target: Selector | None = None) -> Screen:
        """One screen of the app, for a step that judges from a single look."""
        limit = self.handset.limit(0)
        for screen in self.screens(limit, target):
            if self.in_scope:
                return screen
        raise self.stranger()

    def unaimed(self, any_app: bool = False) -> Status:
        """Checks what can be checked before input that is aimed at no element: guards, pop-ups and the app in front."""
        rules = self.handset.rules
        if rules.guards or rules.dismissals:
            with tolerating_unreadable():
                next(self.screens(self.handset.limit(0.001)))
        status = self.handset.status()
        if status.foreground and not any_app:
            self.scope.follow(status.foreground, self._pressed)
            if not self.scope.admits(status.foreground):
                raise self.stranger(status.foreground)
        return status

    def stranger(self, front: str | None = None) -> StepError:
        front = front or (self.screen.package if self.screen else "another app")
        message = f"{front} is in front instead of {self.scope.app}; close it, or add a `launch` or `foreground` step"
        return StepError(Cause.NOT_FOUND, message)

    def missing(self, miss: Miss, target: Selector | None, limit: Deadline) -> StepError:
        """The error for a target that the last screen did not offer."""
        handset = self.handset
        handset.journal.page.candidates = miss.candidates
        if self.screen is None or miss.cause is Cause.AMBIGUOUS:
            return StepError(miss.cause, miss.reason)
        waited = f" within {format_duration(limit.seconds)}" if limit.seconds else ""
        if miss.cause is not Cause.NOT_FOUND:
            remedy = "do what enables it" if miss.cause is Cause.DISABLED else "close that"
            return StepError(miss.cause, f"{miss.reason}, and that did not change{waited}; {remedy} in an earlier step")
        self.heed_guards(self.scope.narrow(self.screen), target, loosely=True)
        instead = "" if self.in_scope else f" instead of {self.scope.app}"
        shows = summary(handset.secrets.mask_screen(self.screen))
        return StepError(
            miss.cause,
            f"{miss.reason}{waited}; {self.screen.package} is in front{instead} and shows {shows}; "
            "check the wording, or get to the right screen first",
        )

    def wait(self) -> None:
        """Until another look is due."""
        self.handset.keep_awake()
        self.handset.vouched = False
        self.handset.driver.wait_for_change(self.handset.within_run(_LONGEST_WAIT))
        self.forget()

    def heed_guards(self, screen: Screen, target: Selector | None, loosely: bool) -> None:
        if guard := self.handset.rules.tripped(screen, target, loosely):
            self.handset.journal.page.matched = guard.text
            raise StepError(Cause.GUARD, guard.message)

    def _dismiss(self, rule: Dismissal) -> None:
        handset, page = self.handset, self.handset.journal.page
        rules, once, matched = handset.rules, self.once, page.matched
        handset.rules, self.once = replace(rules, guards=(), dismissals=()), False
        # The pop-up may be another app's, and pressing its button opens nothing.
        scope, self.scope = self.scope, Scope(handset.driver)
        try:
            rule.clear()
        finally:
            handset.rules, self.once, self.scope = rules, once, scope
        self._pressed = False
        page.matched, page.points = matched, ()
        handset.journal.note(f"dismissed {rule.trigger}")

    def _settled(self) -> Look:
        """A look that shows the last action's effect, or that was taken once the effect was overdue."""
        handset = self.handset
        look = self._look()
        while look.screen and look.screen.signature == self._before:
            if handset.clock.now() - handset.last_input >= SETTLE:
                break
            self.wait()
            look = self._look()
        if look.screen:
            self.scope.follow(look.screen.package, self._pressed)
            self._before, self._pressed = None, False
            handset.journal.saw(look.screen)
        return look

    def _look(self) -> Look:
        handset = self.handset
        handset.check()
        kept = self._kept if handset.clock.now() - self._read_at <= _KEPT else None
        if kept or handset.last_status is None or not is_clear(handset.last_status):
            # The window list is cheap, and shows a lock, dialog or keyboard that came since the kept look.
            status = handset.status()
            if kept and kept.screen and status == kept.status:
                return kept
            if kept:
                self.wait()
        look = handset.driver.look()
        if not is_clear(look.status):
            handset.gate(look.status)
            look = handset.driver.look()
        if handset.gate(look.status) != look.status:
            look = Look(look.status, None, "the phone keeps going to sleep")
        self._kept, self._read_at = look, handset.clock.now()
        self.screen = look.screen or self.screen
        return look
