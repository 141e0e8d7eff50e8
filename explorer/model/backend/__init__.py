"""Where the model gets its arrays. Wherever torch is installed, `xp` is `torch` and `nn` is `torch.nn`.

A browser has NumPy but no torch. There the same names stand for the few NumPy functions beside this file,
so the same model code runs in both. Only training and gradients need torch itself.
"""

from typing import TYPE_CHECKING, Any, cast

from numpy.typing import NDArray

__all__ = ["HAS_TORCH", "Tensor", "as_numpy", "functional", "nn", "xp"]

try:
    import torch as xp
    from torch import Tensor, nn
    from torch.nn import functional

    HAS_TORCH = True
except ImportError:
    HAS_TORCH = False
    if not TYPE_CHECKING:
        from numpy import ndarray as Tensor

        from explorer.model.backend import numpy_nn as nn
        from explorer.model.backend import numpy_ops as functional
        from explorer.model.backend import numpy_ops as xp


def as_numpy(tensor: Tensor) -> NDArray[Any]:
    """Return a NumPy array that shares the tensor's memory."""
    return tensor.numpy(force=True) if HAS_TORCH else cast(NDArray[Any], tensor)
