"""Files that the server makes on request."""

from explorer.checkpoints.bundled import is_bundled_name
from explorer.errors import Problem
from explorer.lesson.stage_scene import StageScene
from explorer.model.trace import named_tensors
from explorer.running import workshop
from explorer.running.archive import as_npz
from explorer.tasks import QUESTION, TRANSLATE
from explorer.ui.exports import csv_file, handout_file
from explorer.ui.state import Page

LARGEST_TRACE = 60_000_000  # bytes


def make_file(page: Page, kind: str) -> tuple[str, bytes]:
    """Its name and its contents."""
    scene, screen = page.scene, page.screen
    if not (scene and screen):
        raise page.problem or Problem("unexpected")
    if kind == "csv":
        if screen.table is None:
            raise Problem("unexpected")
        name = scene.stage.name if isinstance(scene, StageScene) else scene.view.experiment or "shapes"
        return f"{name}.csv", csv_file(screen.table, page.mark)
    if kind == "npz":
        if sum(tensor.nbytes for _, tensor in named_tensors(scene.run.trace)) > LARGEST_TRACE:
            raise Problem(
                "trace_too_large", megabytes=LARGEST_TRACE // 1_000_000, command=_trace_command(page)
            )
        return "trace.npz", as_npz(scene.run)
    key = "handout", scene.checkpoint, scene.run.source_text, scene.view, page.lang
    return "handout.html", workshop.shared(
        key, lambda: handout_file(scene.view, scene.task, scene.run, page.lang), slow=True
    )


def _trace_command(page: Page) -> str:
    """A folder's path is not for visitors to see, so it stays a placeholder, like the texts."""
    words = [
        "transformer-explorer trace",
        "PASSAGE --question QUESTION" if page.task is QUESTION else "TEXT",
    ]
    if page.entry.name != TRANSLATE.default_model:
        words += [
            "--model",
            "FOLDER" if page.entry.folder and not is_bundled_name(page.entry.name) else page.entry.name,
        ]
    return " ".join([*words, "--out trace.npz"])
