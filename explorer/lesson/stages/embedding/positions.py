"""The vectors that stand for positions."""

from collections.abc import Sequence

import numpy as np

from explorer.arrays import Matrix, Vector
from explorer.lesson.scene.stage_scene import StageScene


def position_rows(scene: StageScene) -> Matrix:
    """Return what is added at each position of this text, and of a short one's next few."""
    positions = scene.parameters.positions(scene.place.side, max(len(scene.labels), 8))
    assert positions is not None
    return positions


def waves_at(positions: Vector, dimensions: Sequence[int], d_model: int) -> Matrix:
    """Return a row for each dimension: its wave's height at these positions, which need not be whole."""
    is_cosine, speed = np.divmod(np.array(dimensions)[:, None], (d_model + 1) // 2)
    return np.sin(positions / 10000 ** (2 * speed / d_model) + is_cosine * np.pi / 2)
