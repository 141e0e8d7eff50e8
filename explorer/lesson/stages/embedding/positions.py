"""The vectors that stand for positions."""

from explorer.arrays import Matrix
from explorer.lesson.scene.stage_scene import StageScene


def position_rows(scene: StageScene) -> Matrix:
    """Return what is added at each position of this text, and of a short one's next few."""
    positions = scene.parameters.positions(scene.place.side, max(len(scene.labels), 8))
    assert positions is not None
    return positions
