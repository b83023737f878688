"""Trying one control: bringing it into view, preparing its screen, and pressing it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tapwright.crawler.atlas import CRASH, MOST_TRIES, OUTSIDE, Atlas, Control, Place
from tapwright.crawler.reading import Gesture, Spot
from tapwright.crawler.safety import Safety
from tapwright.crawler.steps import inputs_of, own_step
from tapwright.crawler.values import value_for
from tapwright.crawler.walker import FILLED, Walker
from tapwright.phone.fields import append_unless_filled, holds
from tapwright.phone.phone import Phone, sight_of
from tapwright.phone.steps import step
from tapwright.recipes.writer import Writer
from tapwright.screen.lanes import contents, scroller, scrolls_sideways
from tapwright.screen.selector import Selector
from tapwright.screen.tree import Node

_TARGET_TIME = 2.0
_MOST_SCROLLS = 12


class Hands:
    def __init__(self, phone: Phone, walker: Walker, atlas: Atlas, safety: Safety) -> None:
        self._phone, self._walker, self._atlas, self._safety = phone, walker, atlas, safety

    def use(self, control: Control) -> None:
        """Tries it once. If it cannot be reached or pressed, that counts against it."""
        place = self._atlas.places[control.screen]
        was_way = control.is_way
        done = (not control.primed or self._prime(place)) and self._use(place, control)
        control.misses += was_way and not (done or self._walker.at_door)
        control.tries = 0 if done else control.tries + 1
        self._atlas.touch(control)

    def _prime(self, place: Place) -> bool:
        for control in inputs_of(place):
            spot = self._seek(place, control)
            if self._walker.here is not place:
                return False
            if spot and not _is_set(control, spot):
                self._press(control, spot)
        return self._walker.here is place

    def _use(self, place: Place, control: Control) -> bool:
        if control.gesture is Gesture.ENTER:
            field = place.controls[control.via or ""]
            spot = self._seek(place, field)
            return bool(spot and self._press(field, spot) and self._walker.here is place and self._press(control, spot))
        if control.gesture is not Gesture.TYPE:
            self._walker.hide_keyboard()
        spot = self._seek(place, control)
        if spot is None:
            control.tries += self._walker.here is place  # the search was dear, and a third would find no more
            return False
        return self._explore_list(place, control) if control.gesture is Gesture.SCROLL else self._press(control, spot)

    def _seek(self, place: Place, control: Control) -> Spot | None:
        """Brings the control into view, the way that it first came."""
        if (spot := self._spot(place, control)) or self._walker.here is not place:
            return spot
        self._walker.hide_keyboard()
        via = place.controls.get(control.via or "")
        if via and via.gesture is not Gesture.SCROLL and via.order < control.order and not self._spot(place, control):
            if opener := self._seek(place, via):
                self._press(via, opener)
            return self._spot(place, control)
        shown = [place.controls[key].order for key in self._keys() if key in place.controls and place.controls[key].row]
        onwards = control.order > min(shown, default=0) and via is not None
        lists = [via] if via else [one for one in place.controls.values() if one.gesture is Gesture.SCROLL][:1]
        for holder in lists:
            for forwards in (onwards, not onwards):
                for _ in range(min((control if forwards else holder).depth + 2, _MOST_SCROLLS)):
                    if (spot := self._spot(place, control)) or not self._scroll(place, holder, forwards):
                        break
                if spot:
                    break
        return self._spot(place, control)

    def _keys(self) -> list[str]:
        return list(self._walker.reading.spots) if self._walker.reading else []

    def _spot(self, place: Place, control: Control) -> Spot | None:
        spots = self._walker.reading.spots if self._walker.reading and self._walker.here is place else {}
        if control.key in spots or not place.is_data(control):
            return spots.get(control.key)
        alike = (spot for spot in spots.values() if spot.kind == control.kind and spot.gesture is control.gesture)
        return next((spot for spot in alike if not self._safety.objection(spot.node)), None)

    def _scroll(self, place: Place, control: Control, forwards: bool) -> bool:
        """Says whether anything moved."""
        before = self._spot(place, control)
        if before is None:
            return False
        sideways = control.gesture is Gesture.PAGE or scrolls_sideways(before.node)
        control.value = "right" if sideways else "down"
        main = scroller(before.node.screen, "right" if sideways else "down") is before.node
        selector = None if main else self._name(control, before.node)
        way = ("right" if forwards else "left") if sideways else ("down" if forwards else "up")
        self._walker.trail.append(own_step(replace(control, value=way)))
        sent = self._walker.send(partial(self._phone.scroll, way, selector, _TARGET_TIME), control, place.id)  # type: ignore[arg-type]
        after = self._spot(place, control)
        return after is not None and (not sent or contents(after.node) != contents(before.node))

    def _explore_list(self, place: Place, control: Control) -> bool:
        """It stays to be done for as long as it brings new controls. More of one kind of row are nothing new."""
        known = len(place.controls)
        for _ in range(min(control.depth + 2, _MOST_SCROLLS)):
            control.depth += 1
            moved = self._scroll(place, control, True)
            if len(place.controls) > known:
                return True
            if not moved or any(
                map(place.is_data, self._walker.reading.spots.values() if self._walker.reading else ())
            ):
                break
        if self._walker.here is place:
            self._atlas.led(control, place.id)
        return self._walker.here is place

    def _name(self, control: Control, node: Node) -> Selector | None:
        selector = self._walker.namer.best(node)
        if selector and not control.selector:
            control.selector = Writer().selector(selector)
        return selector

    def _press(self, control: Control, spot: Spot) -> bool:
        phone, selector = self._phone, self._name(control, spot.node)
        objection = (
            ""
            if control.gesture is Gesture.PAGE
            else self._safety.objection(spot.node, control.gesture is Gesture.ENTER)
        )
        if objection or selector is None:
            control.skipped = objection or "no selector tells it from its neighbours"
            return False
        call: Callable[[], None]
        match control.gesture:
            case Gesture.TYPE:
                control.value = control.value or value_for(spot.node)
                call = partial(phone.type, control.value, selector, _TARGET_TIME)
                if control.to is None and spot.node.value and not spot.node.knows_hint:
                    call = partial(self._type_if_empty, control, selector)
            case Gesture.ENTER:
                call = partial(phone.key, "enter")
            case Gesture.HOLD:
                call = partial(phone.long_press, selector, _TARGET_TIME)
            case Gesture.PAGE:
                control.value = "right"
                call = partial(phone.scroll, "right", selector, _TARGET_TIME)
            case _:
                control.value = control.value or ("" if not spot.switch else "off" if spot.switch.checked else "on")
                call = partial(phone.tap, selector, _TARGET_TIME)
        self._walker.trail.append(own_step(replace(control, selector=Writer().selector(selector))))
        before = self._walker.reading
        sent = self._walker.send(call, control, control.to)
        unchanged = self._walker.reading and before and self._walker.reading.screen.shape == before.screen.shape
        if sent is False or (sent is None and unchanged) or (self._walker.at_door and control.tries + 1 < MOST_TRIES):
            # What is allowed although it sends or pays is never pressed again in case it has not landed.
            if sent is None and self._safety.is_risky(spot.node):
                control.skipped = "its outcome is unknown"
            return False
        if self._walker.hung and not control.tries:
            return False  # it may only be the input that showed an earlier one's hang
        self._walker.idle = control if unchanged else None
        self._atlas.led(
            control, self._walker.here.id if self._walker.here else CRASH if self._walker.front is None else OUTSIDE
        )
        return True

    def _type_if_empty(self, control: Control, selector: Selector) -> None:
        sight = sight_of(self._phone)
        with step(sight, f"type into {selector}"):
            if not sight.handset.insist(partial(append_unless_filled, sight, control.value, selector, _TARGET_TIME)):
                control.skipped, control.value = FILLED, ""


def _is_set(control: Control, spot: Spot) -> bool:
    if spot.switch:
        return spot.switch.checked == (control.value == "on")
    return holds(spot.node, control.value)
