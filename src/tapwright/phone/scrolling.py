"""Scrolling and swiping."""

from contextlib import suppress
from functools import partial

from tapwright.clock import Deadline, format_duration
from tapwright.drivers.protocol import Stale
from tapwright.errors import Cause, PhoneError, StepError
from tapwright.geometry import OPPOSITE, Direction
from tapwright.phone.keys import hide_keyboard
from tapwright.phone.sight import Sight
from tapwright.phone.touch import acquire, drag_slowly, point_of, record, vetted
from tapwright.screen.lanes import (
    Stroke,
    contents,
    scroll_stroke,
    scroller,
    scroller_of,
    scrolls_sideways,
    swipe_across,
    swipe_from,
)
from tapwright.screen.match import best, match
from tapwright.screen.selector import Selector
from tapwright.screen.target import Miss, choose, nearest
from tapwright.screen.tree import Node, Screen

MOST_SCROLLS = 100
SCROLL_TO_TIMEOUT = 300.0
_SWIPE_SECONDS = 0.2


def _container(sight: Sight, screen: Screen, within: Selector | None, direction: Direction | None) -> Node | Miss:
    if within is None:
        way = f" {direction}" if direction else ""
        return scroller(screen, direction) or Miss(Cause.NOT_FOUND, f"nothing that scrolls{way} was found")
    found = choose(screen, within, match(screen, within, sight.handset.rules.row_id))
    # A container that the recipe names is taken at its word: web views and custom lists often do not say they scroll.
    return found if isinstance(found, Miss) else scroller_of(found.node) or found.node


def _stroke(container: Node | Miss, direction: Direction) -> Stroke | Miss:
    if isinstance(container, Miss):
        return container
    return scroll_stroke(container, direction) or Miss(Cause.COVERED, "the list is covered, or too small to scroll")


def scroll(sight: Sight, direction: Direction, within: Selector | None, timeout: float | None) -> None:
    limit = sight.handset.limit(timeout)
    for screen in sight.screens(limit, within, judging=True):
        stroke = _stroke(_container(sight, screen, within, direction), direction)
        if isinstance(stroke, Stroke):
            drag_slowly(sight, stroke)
            return
    assert isinstance(stroke, Miss)
    raise sight.missing(stroke, within, limit)


def scroll_to(
    sight: Sight, selector: Selector, direction: Direction | None, within: Selector | None, timeout: float | None
) -> None:
    """Goes on while the content moves. With no direction it searches onwards, then back to the start."""
    handset = sight.handset
    limit = handset.limit(SCROLL_TO_TIMEOUT if timeout is None else timeout)
    patience = handset.limit(min(limit.seconds, handset.rules.step_timeout))
    within = within or next(
        (Selector((anchor,)) for query in selector.queries for how, anchor in query.relations if how == "inside"), None
    )
    ways: list[Direction] = [direction] if direction else []
    saw_part = settle_for_part = False
    frame, before, scrolls, problem = None, None, 0, None
    for screen in sight.screens(limit, selector, judging=True):
        handset.journal.page.points = ()
        handset.journal.saw(screen)
        found = match(screen, selector, handset.rules.row_id, shown=True)
        # "Item 1" is not reached at "Item 100". Part of a word counts only once the whole list has nothing better.
        if found and found[0].in_mid_word and not settle_for_part:
            found, saw_part = [], True
        if found:
            record(sight, best(found)[0])
            # It has been found either way; this only brings it out from an edge or from under the keyboard.
            acquire(sight, selector, handset.limit(0))
            return
        container = _container(sight, screen, within, direction)
        if isinstance(container, Miss) and scrolls:
            # The words that named the container may have scrolled away with the rest.
            container = next((n for n in screen.nodes() if n.scrollable and n.bounds == frame), container)
        if isinstance(container, Node):
            if not ways:
                onwards: Direction = "right" if scrolls_sideways(container) else "down"
                ways = [onwards, OPPOSITE[onwards]]
            frame, now = container.bounds, contents(container)
            if now == before:
                ended = ways.pop(0)
                if not ways and saw_part and not settle_for_part:
                    ways, settle_for_part, before = [OPPOSITE[ended]], True, None
                    continue
                if not ways:
                    where = f"scrolling {ended} to the end of the list" if direction else "in the whole list"
                    raise _absent(sight, screen, selector, f"{selector} was not found {where}")
            before = now
        stroke = _stroke(container, ways[0] if ways else "down")
        if isinstance(stroke, Miss):
            before, problem, settle_for_part = None, stroke, saw_part
            if patience.expired:
                break
        elif scrolls == MOST_SCROLLS or limit.expired:
            problem = None
            break
        else:
            scrolls += 1
            # A stroke that may not have landed does not show that the list has ended.
            swiped_from, before = before, None
            with suppress(Stale), handset.on_evidence():
                drag_slowly(sight, stroke)
                before = swiped_from
    if problem:
        raise _absent(sight, screen, selector, f"{selector} was not found, and {problem.reason}")
    spent = f"{scrolls} scrolls in {format_duration(limit.elapsed)}"
    message = f"{selector} was not reached after {spent}, and the list goes on; give it more time, or search instead"
    raise StepError(Cause.TIMEOUT, message)


def _absent(sight: Sight, screen: Screen, selector: Selector, reason: str) -> PhoneError:
    miss = Miss(Cause.NOT_FOUND, reason, nearest(screen, selector))
    return sight.missing(miss, selector, Deadline.after(0, sight.handset.clock))


def swipe(sight: Sight, finger: Direction, on: Selector | None, timeout: float | None) -> None:
    """A quick stroke across the display, or from a target."""
    point, target = point_of(sight, on, timeout) if on else (None, None)
    if point is None and sight.handset.gate().keyboard:
        hide_keyboard(sight)  # a stroke over it would type a word
    status = sight.handset.status() if point else sight.unaimed()
    stroke = None
    if status.display:
        stroke = swipe_from(point, status.display, finger) if point else swipe_across(status.display, finger)
    if stroke is None:
        raise StepError(
            Cause.UNSUPPORTED, f"there is no room to swipe {finger} from there; start farther from the edge"
        )
    send = partial(sight.handset.driver.swipe, stroke.start, stroke.end, _SWIPE_SECONDS, vetted(sight, target))
    sight.act("swipe", send, (stroke.start, stroke.end))
