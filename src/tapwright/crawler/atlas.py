"""What is known of an app: its screens, their controls, and where each control led."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from tapwright.crawler.faces import Face
from tapwright.crawler.reading import Gesture, Reading, Spot
from tapwright.screen.meaning import backs_out

OUTSIDE, CRASH = -1, -2
"""Where a control can lead, besides a screen."""

MOST_TRIES = 3
_MOST_FACES = 40
_MOST_CONTROLS = 150
_MOST_ROWS = 40
_MOST_IDLE_ROWS = 12
_SAMPLES = 3
_MOST_VARIANTS = 8


@dataclass(eq=False)
class Control:
    """`to` is where it last led. `via` is the control that brought it into view, such as a scroll, and `depth`
    is how many scrolls that took.

    A `primed` one is the same press again, once the screen's fields are filled and its switches flipped.
    """

    screen: int
    key: str
    gesture: Gesture
    label: str
    order: int
    row: str = ""
    kind: str = ""
    rich: bool = False
    tab: bool = False
    primed: bool = False
    via: str | None = None
    to: int | None = None
    depth: int = 0
    tries: int = 0
    misses: int = 0
    skipped: str = ""
    selector: str = ""
    value: str = ""
    """What is typed into a field; for a switch, the state in which it was not found at first."""

    @property
    def name(self) -> str:
        return self.key + " primed" * self.primed

    @property
    def pending(self) -> bool:
        return self.to is None and not self.skipped and self.tries < MOST_TRIES

    @property
    def is_input(self) -> bool:
        return self.gesture in (Gesture.TYPE, Gesture.TOGGLE)

    @property
    def leaves(self) -> bool:
        return self.tab or backs_out(self.label)

    @property
    def is_way(self) -> bool:
        return (
            self.to is not None
            and self.screen != self.to >= 0
            and max(self.misses, self.tries) < MOST_TRIES
            and not self.skipped
        )


@dataclass(eq=False)
class Place:
    """A screen. `data` holds the kinds of row that all lead the same way. `back` is where Back led, if it surprised."""

    id: int
    title: str
    step: int
    faces: list[Face] = field(default_factory=list)
    data: list[str] = field(default_factory=list)
    back: int | None = None
    door: bool | None = None
    """Whether the set-up recipe signs in here; None until that is known."""
    landmark: str = ""
    """A selector that tells that this screen shows."""
    failures: float = 0
    """How often the way here has failed."""
    advice: int = 0
    same_as: int | None = None
    found_by: str = ""
    """The name of the control that first led here. Its selectors may lean on the data that showed then."""
    controls: dict[str, Control] = field(default_factory=dict)

    @property
    def shows_data(self) -> bool:
        return len({face.title for face in self.faces}) > 1

    def is_data(self, control: Control | Spot) -> bool:
        return bool(control.row) and (f"{Gesture.TAP} {control.row}" in self.data or _kind(control) in self.data)

    def work(self) -> Iterator[Control]:
        return (control for control in self.controls.values() if control.pending)


def _kind(control: Control | Spot) -> str:
    return f"{control.gesture} {control.kind}"


class Atlas:
    """`changed` gathers what is yet to be stored."""

    def __init__(self) -> None:
        self.places: list[Place] = []
        self.with_work: set[int] = set()
        self.changed: set[Place | Control] = set()
        self.count = 0
        """How many screens there are."""
        self.left = 0
        """How many controls are yet to be tried."""
        self._left: dict[int, int] = {}
        self._by_face: dict[Face, Place] = {}
        self._by_title: defaultdict[tuple[object, ...], list[Place]] = defaultdict(list)

    def add(self, place: Place) -> Place:
        self.places.append(place)
        self.count += place.same_as is None
        for face in place.faces if place.same_as is None else ():
            self._index(place, face)
        self.touch(place)
        return place

    def touch(self, what: Place | Control) -> None:
        """After any change to it."""
        self.changed.add(what)
        place = what if isinstance(what, Place) else self.places[what.screen]
        left = 0 if place.door or place.same_as is not None else sum(1 for _ in place.work())
        self.left, self._left[place.id] = self.left + left - self._left.get(place.id, 0), left
        if left and place.failures < MOST_TRIES:
            self.with_work.add(place.id)
        else:
            self.with_work.discard(place.id)

    def _index(self, place: Place, face: Face) -> None:
        self._by_face.setdefault(face, place)
        if place not in (namesakes := self._by_title[face.setting, face.title]):
            namesakes.append(place)

    def has_seen(self, face: Face) -> bool:
        return face in self._by_face

    def find(self, face: Face) -> Place | None:
        if known := self._by_face.get(face):
            return known
        namesakes = self._by_title.get((face.setting, face.title), ())
        return next((place for place in namesakes if any(map(face.same, place.faces))), None)

    def recognise(self, face: Face, title: str, step: int, by: Control | None = None) -> Place:
        """The screen that this is, a new one if need be. `by` is the control that led here."""
        place = (by and self._unmoved(face, by)) or self.find(face) or self._with_other_data(face, by)
        if place is None:
            return self.add(
                Place(len(self.places), " ".join(title.split())[:80], step, [face], found_by=by.name if by else "")
            )
        if face not in place.faces:
            if len(place.faces) >= _MOST_FACES:
                self._by_face.pop(place.faces.pop(_MOST_FACES // 2), None)
            place.faces.append(face)
            self._index(place, face)
            self.changed.add(place)
        return place

    def _unmoved(self, face: Face, by: Control) -> Place | None:
        """Scrolling can take even the title away, and a switch can bring more options."""
        source = self.places[by.screen]
        titled = by.is_input and any(face.title == known.title for known in source.faces)
        return source if face.setting == source.faces[0].setting and (titled or by.gesture is Gesture.SCROLL) else None

    def _with_other_data(self, face: Face, by: Control | None) -> Place | None:
        variants = [p for p in self._by_title.get((face.setting, face.title), ()) if face.laid_out_as(p.faces[0])]
        if len(variants) >= _MOST_VARIANTS and (alike := [p for p in variants if face.alike(p.faces[0])]):
            return alike[0]
        if by is None:
            return None
        source = self.places[by.screen]
        ends = [self.places[one.to] for one in (by, *self._samples(by)) if one.to is not None and one.to >= 0]
        fits = face.laid_out_as if by.rich or source.is_data(by) else face.alike
        alike = [end for end in ends if end is not source and fits(end.faces[0])]
        # Two pages of a menu can look alike by chance, above all when neither has anything to press.
        sure = by.rich or (face.actions and len(alike) == len(ends)) or len(alike) >= _SAMPLES - 1
        if alike and (sure or alike[0].id == by.to):
            return alike[0]
        chain = self.places[source.id + 1 - _MOST_VARIANTS : source.id + 1] if source.id >= _MOST_VARIANTS else []
        return source if chain and all(face.alike(one.faces[0]) and face.actions for one in chain) else None

    def _samples(self, control: Control) -> list[Control]:
        """The other rows of its kind that have been tried."""
        others = self.places[control.screen].controls.values() if control.row else ()
        same = (one for one in others if one.kind == control.kind and one.gesture is control.gesture)
        return [one for one in same if one is not control and one.to is not None and not one.primed]

    def learn(self, place: Place, reading: Reading, via: Control | None) -> list[tuple[Control, Spot]]:
        """Adds the controls that are new, and gives them."""
        new = []
        for spot in reading.spots.values():
            if spot.key in place.controls or len(place.controls) >= _MOST_CONTROLS:
                continue
            if spot.row:
                like = [one for one in place.controls.values() if one.kind == spot.kind and one.gesture is spot.gesture]
                if len(like) >= (1 if place.is_data(spot) else _MOST_ROWS):
                    continue
            facts = (spot.label[:80], len(place.controls), spot.row, spot.kind, spot.rich, spot.tab)
            control = Control(place.id, spot.key, spot.gesture, *facts, via=via.key if via else None)
            control.depth = via.depth if via else 0
            place.controls[spot.key] = control
            new.append((control, spot))
        return new

    def led(self, control: Control, to: int) -> None:
        if control.to not in (None, to):
            control.misses += 1
        control.to = to
        place, samples = self.places[control.screen], self._samples(control)
        if control.row and not control.primed and not place.is_data(control):
            ends = [self.places[one.to] for one in samples if one.to is not None and place.id != one.to >= 0]
            alike = [end for end in ends if to >= 0 and end.faces[0].alike(self.places[to].faces[0])]
            same = sum(one.to == to for one in samples)
            # Rows that stay, lead back or leave the app may each do something else on the way.
            enough = _MOST_IDLE_ROWS if CRASH != to <= place.id else 1 if control.rich else _SAMPLES - 1
            if same and max(same, len(alike)) >= max(enough, len(samples) / 2 + 1 if len(samples) > enough else 0):
                self._one_kind(place, control)
                for end in alike:
                    self._absorb(end, self.places[to])
        self.touch(control)

    def _absorb(self, twin: Place, place: Place) -> None:
        """The second row's details were taken for a screen of their own, before the third showed that they are not."""
        if twin is place or twin.same_as is not None:
            return
        twin.same_as, self.count = place.id, self.count - 1
        for face in twin.faces:
            self._by_face[face] = place
            self._by_title[face.setting, face.title] = [
                p for p in self._by_title[face.setting, face.title] if p is not twin
            ]
        place.faces += twin.faces
        for control in (one for other in self.places for one in other.controls.values() if one.to == twin.id):
            control.to = place.id
            self.changed.add(control)
        self.touch(twin)
        self.touch(place)

    @property
    def screens(self) -> list[Place]:
        return [place for place in self.places if place.same_as is None]

    def _one_kind(self, place: Place, control: Control) -> None:
        """One row stands for all, and so does one of each control within the rows."""
        place.data.append(_kind(control))
        kept = {_kind(one) for one in place.controls.values() if one.to is not None}
        for one in list(place.work()):
            if place.is_data(one) and not one.primed:
                if _kind(one) in kept:
                    one.skipped = ALIKE
                    self.changed.add(one)
                kept.add(_kind(one))
        self.changed.add(place)


ALIKE = "another row stands for it"
