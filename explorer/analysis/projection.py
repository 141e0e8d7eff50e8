"""Long vectors as points on a page."""

import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn import functional

Points = Float[Tensor, "point 2"]


def flattened(vectors: Float[Tensor, "point d_model"], guides: int) -> Points:
    """Their directions, seen from the side on which the first `guides` of them differ most (PCA).

    The others are only placed on that view, so they never move the guides.
    """
    unit = functional.normalize(vectors.double(), dim=-1)
    centred = unit - unit[:guides].mean(0)
    axes = torch.linalg.svd(centred[:guides], full_matrices=False).Vh[:2]
    points = centred @ axes.T
    return points * torch.where(
        points[0] > 0, -1, 1
    )  # an axis may point either way; the first point settles it


def beside_their_kind(points: Points, kinds: Int[Tensor, " point"]) -> int:
    """How many have a nearest point of their own kind."""
    distances = torch.cdist(points, points).fill_diagonal_(torch.inf)
    return int((kinds[distances.argmin(-1)] == kinds).sum())
