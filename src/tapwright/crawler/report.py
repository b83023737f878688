"""One page for a crawl, which needs no network."""

import hashlib
from base64 import b64encode
from datetime import timedelta
from importlib.resources import files
from typing import Any

from tapwright.crawler.store import Store
from tapwright.runs.report import pages

_WIDTH, _HEIGHT = 170, 430  # of a screen's cell on the map
_ROW = 12  # screens that no known way leads to stand in rows of this many


def render_report(document: dict[str, Any], store: Store) -> str:
    pictures = [store.picture(screen["id"]) for screen in document["screens"]]
    script = (files("tapwright.crawler") / "report.js").read_text(encoding="utf-8")
    data = {
        "screens": [
            screen | {"at": at, "sketch": sketch, "jpeg": jpeg and b64encode(jpeg).decode()}
            for screen, at, (sketch, jpeg) in zip(
                document["screens"], _lay_out(document["screens"]), pictures, strict=True
            )
        ],
        **{key: document[key] for key in ("start", "transitions", "findings", "compared")},
    }
    coverage = [*store.coverage(), (document["steps"], len(document["screens"]), document["controls_left"])]
    return (
        pages("tapwright.crawler")
        .get_template("report.html")
        .render(
            crawl=document,
            took=timedelta(seconds=document["duration_ms"] // 1000),
            titles={screen["id"]: screen["title"] for screen in document["screens"]},
            data=data,
            coverage=[*coverage[:: len(coverage) // 600 + 1], coverage[-1]],
            events=store.events(),
            script=script,
            script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def _lay_out(screens: list[dict[str, Any]]) -> list[tuple[int, int]]:
    """By the shortest ways alone. All the other transitions would make a tangle, and show for the chosen screen."""
    from fast_sugiyama import from_edges

    ways = [(screen["parent"], screen["id"]) for screen in screens if screen["parent"] is not None]
    # Crossings cannot happen in a tree, and looking for them is most of the time that a large one takes.
    layouts = from_edges(ways, vertex_spacing=_WIDTH, transpose=False, check_layout=False) if ways else []
    parents = {screen["id"]: screen["parent"] for screen in screens}
    depths = dict.fromkeys(parents, 0)
    for screen in screens:
        above = screen["parent"]
        while above is not None:
            depths[screen["id"]], above = depths[screen["id"]] + 1, parents[above]
    cells = {number: (x / _WIDTH, depths[number]) for layout in layouts for number, (x, _) in layout[0]}
    below = max(depths.values(), default=0) + bool(cells)
    apart = [screen["id"] for screen in screens if screen["id"] not in cells]
    cells |= {number: (place % _ROW, below + place // _ROW) for place, number in enumerate(apart)}
    return [(round(cells[screen["id"]][0] * _WIDTH), cells[screen["id"]][1] * _HEIGHT) for screen in screens]
