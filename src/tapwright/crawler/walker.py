"""Moving about in the app, one input at a time, and noting in the atlas where each led."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tapwright.crawler.atlas import CRASH, MOST_TRIES, OUTSIDE, Atlas, Control, Place
from tapwright.crawler.eyes import LOADING, SPLASH, Away, Eyes, Seen, Trouble
from tapwright.crawler.notebook import Notebook
from tapwright.crawler.reading import Gesture, Reading, Spot
from tapwright.crawler.safety import Safety
from tapwright.crawler.steps import inputs_of, own_step
from tapwright.crawler.values import value_for
from tapwright.errors import Cause, PhoneError, StepError
from tapwright.phone.fields import holds
from tapwright.phone.phone import Phone, sight_of
from tapwright.phone.recovery import OutcomeUnknown
from tapwright.phone.rules import Rules
from tapwright.recipes.writer import Writer
from tapwright.screen.lanes import contents, scroller, scrolls_sideways
from tapwright.screen.naming import Namer
from tapwright.screen.selector import Selector
from tapwright.screen.tree import Node

_TARGET_TIME = 2.0
_MOST_SCROLLS = 12
_LONGEST_TRAIL = 60
_SHRUGGED_OFF = (
    Cause.NOT_FOUND,
    Cause.AMBIGUOUS,
    Cause.COVERED,
    Cause.DISABLED,
    Cause.TEXT_MISMATCH,
    Cause.UNSUPPORTED,
    Cause.TIMEOUT,
    Cause.NEEDS_CONSENT,
    Cause.APP_NOT_ALLOWED,
    Cause.LAUNCH_FAILED,
    Cause.SCREEN_UNREADABLE,
)


class Walker:
    """`here` is None while the app is not in front. `stack` is the screens that Back should go down."""

    def __init__(
        self, phone: Phone, package: str, atlas: Atlas, safety: Safety, notebook: Notebook, signs_in: bool
    ) -> None:
        self._signs_in = signs_in
        self.pace: Callable[[], None] = lambda: None
        """Called before each input."""
        self._phone, self._package, self._atlas, self._safety, self._notebook = phone, package, atlas, safety, notebook
        self._sight = sight_of(phone)
        self._handset = self._sight.handset
        self.eyes = Eyes(phone, package, safety.is_ours, atlas.has_seen)
        self._namer = Namer(private=lambda label: "•••" in label)
        self.here: Place | None = None
        self.reading: Reading | None = None
        self.front: str | None = None
        self.stack: list[int] = []
        self._trail: deque[str] = deque(maxlen=_LONGEST_TRAIL + 1)
        self._recent: deque[Control] = deque(maxlen=2)
        self._focus: str | None = None
        self._idle: Control | None = None
        self._hung = False

    @property
    def at_door(self) -> bool:
        """At a login that the set-up recipe passes, or at a password field that it has yet to be tried on."""
        place, reading = self.here, self.reading
        if not (self._signs_in and place and reading):
            return False
        return reading.has_password_field if place.door is None else place.door

    # Moves. Each ends with a look.

    def look(self, patience: float = LOADING) -> None:
        self._sight.looks.refresh()
        self._arrive(self.eyes.look(patience))

    def launch(self) -> None:
        if self.front == self._handset.driver.home_app() or self.front is None:
            self.stack = []
        self._send(partial(self._phone.launch, self._package), None, patience=SPLASH)

    def stop(self, wipe: bool) -> None:
        self._send(partial(self._phone.clear_data if wipe else self._phone.stop_app, self._package), None)
        self.stack = []

    def back(self, expected: int | None = None) -> None:
        self._hide_keyboard()
        source = self.here
        self._trail.append("back")
        sent = self._send(self._phone.back, None, expected)
        if source and sent:
            landed = self.here.id if self.here else OUTSIDE
            if expected is not None and landed != expected and not self.at_door:
                source.back = landed
                self._atlas.touch(source)

    def use(self, control: Control) -> None:
        """Tries it once. If it cannot be reached or pressed, that counts against it."""
        place = self._atlas.places[control.screen]
        was_way = control.is_way
        done = (not control.primed or self._prime(place)) and self._use(place, control)
        if not done and not self.at_door:
            control.misses += was_way
            control.tries += 1
        elif not done:
            control.tries += control.to is None
        self._atlas.touch(control)

    def _prime(self, place: Place) -> bool:
        for control in inputs_of(place):
            spot = self._seek(place, control)
            if self.here is not place:
                return False
            if spot and not _is_set(control, spot):
                self._press(control, spot)
        return self.here is place

    def _use(self, place: Place, control: Control) -> bool:
        if control.gesture is Gesture.ENTER:
            field = place.controls[control.via or ""]
            spot = self._seek(place, field)
            return bool(spot and self._press(field, spot) and self.here is place and self._press(control, spot))
        if control.gesture is not Gesture.TYPE:
            self._hide_keyboard()
        spot = self._seek(place, control)
        if spot is None:
            control.tries += self.here is place  # the search was dear, and a third would find no more
            return False
        return self._explore_list(place, control) if control.gesture is Gesture.SCROLL else self._press(control, spot)

    def _seek(self, place: Place, control: Control) -> Spot | None:
        """Brings the control into view, the way that it first came."""
        if (spot := self._spot(place, control)) or self.here is not place:
            return spot
        self._hide_keyboard()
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
        return list(self.reading.spots) if self.reading else []

    def _spot(self, place: Place, control: Control) -> Spot | None:
        spots = self.reading.spots if self.reading and self.here is place else {}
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
        self._trail.append(own_step(replace(control, value=way)))
        sent = self._send(partial(self._phone.scroll, way, selector, _TARGET_TIME), control, place.id)  # type: ignore[arg-type]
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
            if not moved or any(map(place.is_data, self.reading.spots.values() if self.reading else ())):
                break
        if self.here is place:
            self._atlas.led(control, place.id)
        return self.here is place

    def _name(self, control: Control, node: Node) -> Selector | None:
        selector = self._namer.best(node)
        if selector and not control.selector:
            control.selector = Writer().selector(selector)
        return selector

    def _press(self, control: Control, spot: Spot) -> bool:
        phone, selector = self._phone, self._name(control, spot.node)
        if selector is None:
            control.skipped = "no selector tells it from its neighbours"
            return False
        call: Callable[[], None]
        match control.gesture:
            case Gesture.TYPE:
                control.value = control.value or value_for(spot.node)
                call = partial(phone.type, control.value, selector, _TARGET_TIME)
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
        self._trail.append(own_step(replace(control, selector=Writer().selector(selector))))
        before = self.reading
        sent = self._send(call, control, control.to)
        unchanged = self.reading and before and self.reading.screen.shape == before.screen.shape
        if (
            sent is False
            or (sent is None and unchanged)
            or (self.at_door and (control.is_way or control.tries + 1 < MOST_TRIES))
        ):
            # What is allowed although it sends or pays is never pressed again in case it has not landed.
            if sent is None and self._safety.is_risky(spot.node):
                control.skipped = "its outcome is unknown"
            return False
        if self._hung and not control.tries:
            return False  # it may only be the input that showed an earlier one's hang
        self._idle = control if unchanged else None
        self._atlas.led(control, self.here.id if self.here else CRASH if self.front is None else OUTSIDE)
        return True

    def _hide_keyboard(self) -> None:
        status = self._handset.last_status
        if self.here and status and status.keyboard:
            self._trail.append("hide_keyboard")
            field = next((one for one in self.here.controls.values() if one.gesture is Gesture.TYPE), None)
            self._send(self._phone.hide_keyboard, field, self.here.id)

    # One input, and what came of it.

    def _send(
        self, call: Callable[[], object], by: Control | None, expected: int | None = None, patience: float = LOADING
    ) -> bool | None:
        """Says whether the input went out; None if that is not known."""
        self.pace()
        handset, inputs, place = self._handset, self._handset.inputs, self.here
        sent: bool | None = True
        seen: Seen | Away | Trouble | None = None
        try:
            with handset.under(Rules(LOADING, warden=self._safety, vet_target=partial(self._vet_place, place))):
                call()
        except OutcomeUnknown:
            sent = None
        except PhoneError as error:
            sent = handset.inputs > inputs
            if error.cause not in _SHRUGGED_OFF:
                seen = self.eyes.trouble(error)
            handset.check()
            self._sight.looks.refresh()
        self._sight.scope.enter(None)  # other apps are to be seen, not hidden
        if by and sent is not False and [by] != list(self._recent)[-1:]:
            self._recent.append(by)
        # An app that reacts very late has done so to the last control, which seemed to do nothing.
        late, self._idle = self._idle if sent is False else None, None
        self._arrive(seen or self.eyes.look(patience), by if sent is not False else late, expected)
        if late and self.here and self.here is not place:
            late.to = self.here.id
            self._notebook.slow(self.here, handset.clock.now() - handset.input_began)
            self._atlas.touch(late)
        self._notebook.stepped(handset.inputs - inputs)
        return sent

    def place_of(self, reading: Reading, by: Control | None = None) -> Place:
        count = len(self._atlas.places)
        place = self._atlas.recognise(reading.face, reading.title, self._notebook.steps, by)
        if len(self._atlas.places) > count:
            self._notebook.discovered(place, reading, self._namer)
        return place

    def _vet_place(self, place: Place | None, node: Node) -> None:
        if self.reading is None or node.screen.shape != self.reading.screen.shape:
            reading = self.eyes.read(node.screen)
            found = self._atlas.find(reading.face)
            if found is not place and (found or not self.reading or reading.face.title != self.reading.face.title):
                raise StepError(Cause.NOT_FOUND, "another screen has come up")

    def _arrive(self, seen: Seen | Away | Trouble, by: Control | None = None, expected: int | None = None) -> None:
        status, atlas = self._handset.last_status, self._atlas
        self._hung = isinstance(seen, Trouble) and seen.kind == "anr"
        focus, self._focus = self._focus, status.focus if status else None
        if isinstance(seen, Seen) and focus != self._focus and self.here:
            known = atlas.find(seen.reading.face)
            if (known is None or known.id != expected) and (trouble := self.eyes.crash()):
                seen = trouble
        if not isinstance(seen, Seen):
            if isinstance(seen, Trouble):
                self._notebook.trouble(seen, self.here, list(self._recent), list(self._trail), _LONGEST_TRAIL)
                self._trail.clear()
                self._recent.clear()
                self.stack = []
            self.here, self.reading, self.front = None, None, seen.package if isinstance(seen, Away) else None
            return
        source, reading = self.here, seen.reading
        place = self.here = self.place_of(reading, by)
        self.reading, self.front = reading, self._package
        self._notebook.slow(place, seen.loading)
        for control, spot in atlas.learn(place, reading, by if place is source else None):
            control.skipped = _reason_to_skip(self._safety, spot)
            self._notebook.inspect(place, spot)
            atlas.touch(control)
        if place.id in self.stack:
            del self.stack[self.stack.index(place.id) + 1 :]
        else:
            # A tab takes the place of the last one, and a dialog does not wait behind the page that it opened.
            if source and self.stack and ((by and by.tab) or source.faces[0].dialog):
                self.stack.pop()
            self.stack.append(place.id)


def _is_set(control: Control, spot: Spot) -> bool:
    if spot.switch:
        return spot.switch.checked == (control.value == "on")
    return holds(spot.node, control.value)


def _reason_to_skip(safety: Safety, spot: Spot) -> str:
    if spot.gesture is Gesture.TYPE and spot.node.knows_hint and spot.node.value:
        return FILLED
    return "" if spot.gesture in (Gesture.SCROLL, Gesture.PAGE) else safety.objection(spot.node)


FILLED = "it is filled in already"
