"""The training loop: measure the loss of a batch, follow its gradient downhill, and repeat."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from typing import Any, Generic, NamedTuple, Protocol, TypedDict, TypeVar

import torch
from torch import Tensor, nn

from explorer.training.loop.hardware import PLAIN, Hardware
from explorer.training.loop.muon import Muon
from explorer.training.settings import Settings

AVERAGED_SHARE = 0.05  # the shipped weights average about this last share of the steps
Weights = dict[str, Tensor]


class HasTokens(Protocol):
    @property
    def tokens(self) -> int: ...


S = TypeVar("S", bound=HasTokens)


class Update(NamedTuple):
    step: int  # updates so far
    loss: float  # cross-entropy per token, in the batch just learned
    weights: Weights  # the running average; the next update changes it, so copy it to keep it


class Progress(TypedDict):
    """All that a trainer needs to go on. The optimisers' entries follow the order of `average`."""

    step: int
    model: Weights
    average: Weights
    muon: list[Tensor]
    adam: dict[str, Any]


class Trainer(Generic[S]):
    def __init__(
        self,
        model: nn.Module,
        settings: Settings,
        loss: Callable[[S, torch.Generator], tuple[Tensor, float]],
        hardware: Hardware = PLAIN,
    ) -> None:
        """`loss` gives what to minimise and the plain cross-entropy, each summed over a slice's tokens."""
        self.model = model.to(hardware.device).requires_grad_()
        self.settings = settings
        self.loss = loss
        self.hardware = hardware
        self.step = 0
        self.parameters = list(model.parameters())
        self.average = {name: p.detach().clone() for name, p in model.named_parameters()}

        matrices = [p for name, p in model.named_parameters() if name.endswith("weight")]
        others = [p for name, p in model.named_parameters() if not name.endswith("weight")]
        self.muon = Muon(list(matrices), settings.weight_decay, hardware.precision)
        self.adam = torch.optim.AdamW(
            [
                {"params": [p for p in others if p.ndim > 1], "weight_decay": settings.weight_decay / 4},
                {"params": [p for p in others if p.ndim == 1], "weight_decay": 0.0},
            ],
            betas=(0.9, 0.98),
            fused=True,
        )

    def run(self, slices: Iterator[S], workers: Executor | None = None) -> Iterator[Update]:
        """Train, and yield after every update, so that the caller can draw, save or stop."""
        while self.step < self.settings.steps:
            batch = [next(slices) for _ in range(self.settings.slices)]
            loss = self._find_gradients(batch, workers)
            self._update_weights(workers)
            self.step += 1
            self._update_average()
            yield Update(self.step, loss, self.average)

    def _find_gradients(self, batch: list[S], workers: Executor | None) -> float:
        tokens = sum(part.tokens for part in batch)

        def of_slice(index: int) -> tuple[tuple[Tensor, ...], float]:
            # Each slice has its own generator, so that slices can run side by side and still repeat exactly.
            seed = hash((self.settings.seed, self.step, index))
            generator = torch.Generator(self.hardware.device).manual_seed(seed)
            with torch.enable_grad():
                with self.hardware.autocast():
                    loss, cross_entropy = self.loss(batch[index], generator)
                # A part that is switched off has a gradient of zero.
                gradients = torch.autograd.grad(loss / tokens, self.parameters, materialize_grads=True)
            return gradients, cross_entropy

        self.model.zero_grad()
        total = 0.0
        for gradients, cross_entropy in (workers.map if workers else map)(of_slice, range(len(batch))):
            total += cross_entropy
            for parameter, gradient in zip(self.parameters, gradients, strict=True):
                if parameter.grad is None:
                    parameter.grad = gradient.contiguous()
                else:
                    parameter.grad += gradient
        nn.utils.clip_grad_norm_(self.parameters, 1.0)
        return total / tokens

    def _update_weights(self, workers: Executor | None) -> None:
        rate = self.settings.rate(self.step)
        self.muon.step(rate, workers)
        for group in self.adam.param_groups:
            group["lr"] = rate * self.settings.adam_share
        self.adam.step()

    def _update_average(self) -> None:
        for name, parameter in self.model.named_parameters():
            self.average[name].lerp_(parameter.detach(), 1 / (1 + self.step * AVERAGED_SHARE))

    def progress(self) -> Progress:
        return Progress(
            step=self.step,
            model=self.model.state_dict(),
            average=self.average,
            muon=self.muon.momenta,
            adam=self.adam.state_dict(),
        )

    def resume(self, progress: Progress) -> None:
        self.step = progress["step"]
        self.model.load_state_dict(progress["model"])
        self.average = {name: tensor.to(self.hardware.device) for name, tensor in progress["average"].items()}
        self.muon.momenta = [tensor.to(self.hardware.device) for tensor in progress["muon"]]
        self.adam.load_state_dict(progress["adam"])
