"""The screen as a short numbered list, for people and models."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from tapwright.geometry import Rect
from tapwright.screen.hit import window_covers
from tapwright.screen.text import fold, printable, quote
from tapwright.screen.tree import Node, Screen

Role = Literal["text", "button", "field", "list"]
_SUMMARY_LABELS = 14


@dataclass(frozen=True)
class Item:
    """One thing that can be read or acted on. It has an `id` only when it has no label."""

    number: int
    role: Role
    labels: tuple[str, ...]
    id: str
    states: tuple[str, ...]
    bounds: Rect

    @property
    def label(self) -> str:
        return " | ".join(self.labels)

    def __str__(self) -> str:
        name = printable(self.label or self.id)
        shown = {"button": f"[{name}]", "field": f"field [{name}]"}.get(self.role, name)
        return f"{self.number} {shown}" + (f" ({', '.join(self.states)})" if self.states else "")


def outline(screen: Screen) -> list[Item]:
    return list(items_by_node(screen).values())


def items_by_node(screen: Screen) -> dict[Node, Item]:
    """The outline, with the node that each item stands for."""
    groups: defaultdict[Node, list[Node]] = defaultdict(list)
    for node in screen.nodes():
        alone = node.editable or node.scrollable or (node.long_clickable and node.control is None)
        if alone or node.label or node.clickable or node.checkable:
            groups[node if alone else node.control or node].append(node)
    return {owner: _item(number, owner, nodes) for number, (owner, nodes) in enumerate(groups.items(), 1)}


def _item(number: int, owner: Node, nodes: list[Node]) -> Item:
    labels = {fold(label): " ".join(label.split()) for node in reversed(nodes) for label in reversed(node.labels)}
    order = dict.fromkeys(fold(label) for node in nodes for label in node.labels)
    switch = next((node for node in nodes if node.checkable), None)
    states = {
        "checked": switch is not None and switch.checked,
        "unchecked": switch is not None and not switch.checked,
        "selected": owner.selected or (owner.control is None and (owner.parent or owner).selected),
        "focused": owner.focused,
        "empty": owner.editable and bool(owner.hint) and not owner.value,
        "password": owner.password,
        "disabled": not owner.enabled,
        "scrollable": owner.scrollable,
        "covered": not owner.area.without(cover.rect for cover in window_covers(owner)),
    }
    pressable = owner.control is owner or owner.checkable or owner.long_clickable or len(nodes) > 1
    role: Role = "field" if owner.editable else "list" if owner.scrollable else "button" if pressable else "text"
    if role == "text" and owner is not nodes[0]:
        role = "button"
    name = "" if labels else f"#{owner.short_id}" if owner.id else f"<{owner.role}>"
    shown = tuple(state for state, holds in states.items() if holds)
    return Item(number, role, tuple(labels[key] for key in order), name, shown, owner.area)


def summary(screen: Screen) -> str:
    """The first few labels, for an error message."""
    labels = list(dict.fromkeys(node.label for node in screen.labelled()))
    more = f" and {len(labels) - _SUMMARY_LABELS} more" if len(labels) > _SUMMARY_LABELS else ""
    return ", ".join(quote(label, 40) for label in labels[:_SUMMARY_LABELS]) + more if labels else "no text"
