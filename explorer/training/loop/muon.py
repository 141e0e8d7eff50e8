"""Muon (Jordan et al., 2024): momentum whose update is made orthogonal.

`torch.optim.Muon` always works in bfloat16, which is about 30 times slower on CPUs without it.
"""

from concurrent.futures import Executor

import torch
from jaxtyping import Float
from torch import Tensor

Matrix = Float[Tensor, "_ _"]

MOMENTUM = 0.95
NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315
ADAMW_SIZE = 0.2  # gives updates the size of AdamW's, so that both share one learning rate


class Muon:
    def __init__(self, matrices: list[Matrix], weight_decay: float, precision: torch.dtype) -> None:
        self.matrices = matrices
        self.momenta = [torch.zeros_like(matrix) for matrix in matrices]
        self.weight_decay = weight_decay
        self.precision = precision

    def step(self, rate: float, workers: Executor | None) -> None:
        @torch.no_grad()
        def update(matrix: Matrix, momentum: Matrix) -> None:
            assert matrix.grad is not None
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            direction = orthogonalize(matrix.grad.lerp(momentum, MOMENTUM).to(self.precision))
            matrix.mul_(1 - rate * self.weight_decay)
            matrix.sub_(direction, alpha=rate * ADAMW_SIZE * max(matrix.shape) ** 0.5)

        list((workers.map if workers else map)(update, self.matrices, self.momenta))


def orthogonalize(matrix: Matrix) -> Matrix:
    """Return the matrix with every singular value moved close to 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalize(matrix.T.contiguous()).T
    a, b, c = NEWTON_SCHULZ
    x = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
