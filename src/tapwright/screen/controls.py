"""What a label stands for: its switch, its text field, or the tab that it names."""

import re

from tapwright.geometry import Rect
from tapwright.screen.tree import Node

_TAB_WORDS = re.compile(r"(?<![a-z])(tabs?|navigation)(?![a-z])|Tab(?![a-z])")
_TAB_DEPTH = 5
_FEWEST_BOXES = 4


def switch_of(label: Node) -> Node | None:
    """The switch or check box that holds the label, lies in its row, or stands alone on its line."""
    holder = label.control or label
    for node in label.lineage():
        if node.checkable:
            return node
        if node is holder:
            break
    inside = [node for node in holder.subtree() if node.checkable and node.visible]
    if not inside:
        inside = [
            node for node in label.root.subtree() if node.checkable and node.visible and node.area.beside(holder.area)
        ]
    outermost = [node for node in inside if not any(other is not node and node.within(other) for other in inside[:2])]
    return outermost[0] if len(outermost) == 1 else None


def field_of(label: Node) -> Node | None:
    """The text field that holds the label, lies within it, or comes right after it."""
    if held := next((node for node in label.lineage() if node.editable), None):
        return held
    inside = [node for node in (label.control or label).subtree() if node.editable and node.visible]
    if inside or label.control:
        return inside[0] if len(inside) == 1 else None
    after = [
        node for node in label.root.subtree() if node.editable and node.visible and _follows(node.area, label.area)
    ]
    return min(after, key=lambda node: (node.area.top, node.area.left), default=None)


def _follows(field: Rect, label: Rect) -> bool:
    if field.beside(label):
        return field.right > label.left
    return 0 <= field.top - label.bottom <= label.height and field.left < label.right and label.left < field.right


def code_boxes(field: Node) -> list[Node]:
    """The row of small one-character boxes that the field belongs to, left to right, or nothing."""
    area = field.area
    boxes = [
        node
        for node in field.screen.nodes()
        if node.editable and node.area.top == area.top and node.area.width <= 2 * node.area.height
    ]
    return sorted(boxes, key=lambda node: node.area.left) if len(boxes) >= _FEWEST_BOXES and field in boxes else []


def is_selected_tab(label: Node) -> bool:
    """Whether the label names the one selected item among clickable neighbours.

    Compose and Material take `clickable` off the selected tab. Anything that can be pressed must say that it is a
    tab: a selected "Like" button looks just the same, and so does a title that is selected to make it scroll.
    """
    for node, _ in zip(label.lineage(), range(_TAB_DEPTH), strict=False):
        if node.selected and not node.checkable and (parent := node.parent):
            others = [child for child in parent.children if child is not node and child.clickable]
            if others and not any(other.selected for other in others):
                names = " ".join((node.role, node.short_id, node.description, parent.role, parent.short_id))
                return node.control is None or bool(_TAB_WORDS.search(names))
        if node.clickable:
            break
    return False
