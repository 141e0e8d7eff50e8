"""Files that the server makes on request. They travel with the page, so any replica can serve them."""

import base64
import dataclasses

from explorer.errors import Problem
from explorer.figures.table import as_csv
from explorer.model.trace import named_tensors
from explorer.running import workshop
from explorer.running.archive import as_npz
from explorer.ui.handout import handout
from explorer.ui.state import Page

LARGEST_TRACE = 60_000_000  # bytes


def with_file(page: Page, kind: str) -> tuple[Page, dict[str, str] | None]:
    """The page, with a notice if the file cannot be made, and the file for the browser to save."""
    try:
        name, data = _make(page, kind)
    except Problem as problem:
        return dataclasses.replace(page, notices=(*page.notices, problem)), None
    return page, {"name": name, "base64": base64.b64encode(data).decode()}


def _make(page: Page, kind: str) -> tuple[str, bytes]:
    scene, screen = page.scene, page.screen
    assert scene and screen
    if kind == "csv":
        return f"{scene.view.experiment or scene.stage.name}.csv", as_csv(screen.rows)
    if kind == "npz":
        if sum(tensor.nbytes for _, tensor in named_tensors(scene.run.trace)) > LARGEST_TRACE:
            raise Problem("trace_too_large", megabytes=LARGEST_TRACE // 1_000_000)
        return "trace.npz", as_npz(scene.run)
    key = "handout", scene.checkpoint, scene.run.source_text, scene.view, scene.lang
    return "handout.html", workshop.shared(key, lambda: handout(scene).encode(), slow=True)
