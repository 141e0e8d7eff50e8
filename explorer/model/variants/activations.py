"""What may stand where the paper has ReLU."""

from collections.abc import Callable
from functools import partial

from explorer.model.backend import Tensor, functional
from explorer.model.config import Activation

ACTIVATIONS: dict[Activation, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "gelu": functional.gelu,
    "gelu_tanh": partial(functional.gelu, approximate="tanh"),
    "swish": functional.silu,
}
