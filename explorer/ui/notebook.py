"""What `explorer.run` returns: a run that can also draw the lesson's pictures."""

from typing import TYPE_CHECKING

from explorer.errors import Problem
from explorer.running.runs import Run

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from explorer.figures.drawing import Drawing


class Result(Run):
    def figure(
        self,
        stage: str = "cross-attention",
        part: str = "",
        *,
        layer: int = 0,
        head: int = 0,
        step: int = 0,
        token: int = 0,
        lang: str = "en",
    ) -> "Figure | Drawing":
        """The picture that the page shows at this stage: a Plotly figure, or a drawing with `.svg`.

        Both show in a notebook. Positions count from 1, as on the page; 0 takes the page's default.
        """
        from explorer.lesson import stages
        from explorer.lesson.scene import Scene
        from explorer.lesson.screens import lesson_screen
        from explorer.lesson.view import View

        if stage not in stages.STAGES:
            raise Problem("unknown_screen", name=stage, choices=", ".join(stages.STAGES))
        parts = [
            name
            for name in stages.parts(stages.STAGES[stage], self.checkpoint.model.config)
            if name != "sizes"
        ]
        if part and part not in parts:
            raise Problem("unknown_screen", name=part, choices=", ".join(parts))
        screen = lesson_screen(
            Scene(View(stage=stage, part=part, layer=layer, head=head, step=step, token=token), self, lang)
        )
        return screen.chart.figure() if screen.chart else screen.drawing

    @property
    def figures(self) -> "dict[str, Figure | Drawing]":
        """The opening picture of every stage, by its name."""
        from explorer.lesson.stages import in_order

        return {stage.name: self.figure(stage.name) for stage in in_order(self.checkpoint.model.config)}
