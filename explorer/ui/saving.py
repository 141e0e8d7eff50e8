"""Files that the server makes on request."""

from explorer.errors import Problem
from explorer.figures.table import as_csv
from explorer.lesson.request import asks_question
from explorer.model.trace import named_tensors
from explorer.running import workshop
from explorer.running.archive import as_npz
from explorer.ui.handout import handout
from explorer.ui.shelf import BUNDLED
from explorer.ui.state import Page

LARGEST_TRACE = 60_000_000  # bytes


def make_file(page: Page, kind: str) -> tuple[str, bytes]:
    """Its name and its contents."""
    scene, screen = page.scene, page.screen
    if not (scene and screen):
        raise page.problem or Problem("unexpected")
    if kind == "csv":
        return f"{scene.view.experiment or scene.stage.name}.csv", as_csv(screen.rows)
    if kind == "npz":
        if sum(tensor.nbytes for _, tensor in named_tensors(scene.run.trace)) > LARGEST_TRACE:
            raise Problem(
                "trace_too_large", megabytes=LARGEST_TRACE // 1_000_000, command=_trace_command(page)
            )
        return "trace.npz", as_npz(scene.run)
    key = "handout", scene.checkpoint, scene.run.source_text, scene.view, scene.lang
    return "handout.html", workshop.shared(key, lambda: handout(scene).encode(), slow=True)


def _trace_command(page: Page) -> str:
    """A folder's path is not for visitors to see, so it stays a placeholder, like the texts."""
    words = [
        "transformer-explorer trace",
        "PASSAGE --question QUESTION" if asks_question(page.view) else "TEXT",
    ]
    if page.entry.name != BUNDLED:
        words += ["--model", "FOLDER" if page.entry.folder else page.entry.name]
    return " ".join([*words, "--out trace.npz"])
