"""`screencap -p`: a plain drawing of the windows and their views."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING

from tapwright.virtual.shell import Call, Refused, ShellResult
from tapwright.virtual.windows import WindowType

if TYPE_CHECKING:
    from tapwright.virtual.phone import VirtualPhone

_WARNING = (
    b"[Warning] Multiple displays were found, but no display id was specified! Defaulting to the first display "
    b"found, however this default is not guaranteed to be consistent across captures. "
    b"A display id should be specified.\n"
)


def screencap(call: Call) -> ShellResult:
    if call.args != ["-p"]:
        raise Refused("only -p")
    return ShellResult((_WARNING if call.phone.faults.screenshot_warning else b"") + draw_png(call.phone))


def draw_png(phone: VirtualPhone) -> bytes:
    # Imported here because it is slow to load and most runs take no screenshot.
    from PIL import Image, ImageDraw, ImageFont

    picture = Image.new("RGB", (phone.screen.right, phone.screen.bottom))
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(40)
    windows = [window for window in reversed(phone.windows()) if window.visible]
    for window in [] if any(window.secure for window in windows) else windows:
        if area := window.touchable:
            shade = "#fafafa" if window.type is WindowType.BASE_APPLICATION else "#dde1e8"
            draw.rectangle((area.left, area.top, area.right, area.bottom), shade)
        for view in window.tree.walk():
            box = view.bounds
            if box and (view.on_tap or view.checked is not None):
                fill = "#8fb4f0" if view.checked else None
                draw.rectangle((box.left, box.top, box.right, box.bottom), fill, "#b8bec8", 2)
            if box and view.labels:
                label = " ".join(view.labels[0].split())[: max(1, (box.right - box.left) // 20)]
                middle = (box.top + box.bottom) // 2
                draw.text((box.left + 12, middle - 24), label, "#202124" if view.enabled else "#9aa0a6", font)
    png = io.BytesIO()
    picture.save(png, "PNG", compress_level=1)
    return png.getvalue()
