"""Long vectors as points on a page."""

import numpy as np
from jaxtyping import Float, Int

from explorer.arrays import Array, directions, lengths

Points = Float[Array, "point 2"]


def flattened(vectors: Float[Array, "point d_model"], guides: int) -> Points:
    """Return their directions, seen from the side on which the first `guides` of them differ most (PCA).

    The others are only placed on that view, so they never move the guides.
    """
    unit = directions(vectors.astype(float))
    centred = unit - unit[:guides].mean(0)
    axes = np.linalg.svd(centred[:guides], full_matrices=False).Vh[:2]
    points = centred @ axes.T
    return points * np.where(points[0] > 0, -1, 1)  # an axis may point either way; the first point decides


def beside_their_kind(points: Points, kinds: Int[Array, " point"]) -> int:
    """Return how many points have a nearest point of their own kind."""
    distances = lengths(points[:, None] - points)
    np.fill_diagonal(distances, np.inf)
    return int((kinds[distances.argmin(-1)] == kinds).sum())
