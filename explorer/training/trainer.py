"""The model, its optimisers and its running average: one update at a time."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch import Tensor, nn

from explorer.model import Transformer
from explorer.training.batches import Slice
from explorer.training.loss import slice_loss
from explorer.training.muon import Muon
from explorer.training.recipe import Recipe
from explorer.training.vocabulary import PAD_ID

AVERAGED_SHARE = 0.05  # the shipped weights average about this last share of the steps


def best_hardware() -> tuple[torch.device, torch.dtype]:
    """bfloat16 only where the hardware has it: emulated, it is far slower than float32."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.device("cuda"), torch.bfloat16 if native else torch.float32
    native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.device("cpu"), torch.bfloat16 if native else torch.float32


class Trainer:
    def __init__(self, model: Transformer, recipe: Recipe) -> None:
        self.device, self.precision = best_hardware()
        self.model = model.to(self.device).requires_grad_()
        self.recipe = recipe
        self.step = 0
        self.parameters = list(model.parameters())
        self.average = {name: p.detach().clone() for name, p in model.named_parameters()}

        matrices = [p for name, p in model.named_parameters() if name.endswith("weight")]
        others = [p for name, p in model.named_parameters() if not name.endswith("weight")]
        self.muon = Muon(list(matrices), recipe.weight_decay, self.precision)
        self.adam = torch.optim.AdamW(
            [
                {"params": [p for p in others if p.ndim > 1], "weight_decay": recipe.weight_decay / 4},
                {"params": [p for p in others if p.ndim == 1], "weight_decay": 0.0},
            ],
            betas=(0.9, 0.98),
            fused=True,
        )
        # A slice for each core is faster than all cores on one slice, and sums in a fixed order.
        cores = (os.cpu_count() or 1) if self.device.type == "cpu" else 1
        self.workers = ThreadPoolExecutor(
            min(cores, recipe.slices), initializer=torch.set_num_threads, initargs=(1,)
        )

    def update(self, batch: list[Slice]) -> float:
        """Learn from one batch. Returns its cross-entropy per token."""
        tokens = sum(int((part.target[:, 1:] != PAD_ID).sum()) for part in batch)

        def gradients(index: int) -> tuple[tuple[Tensor, ...], float]:
            seed = hash((self.recipe.seed, self.step, index))
            with torch.autocast(self.device.type, self.precision, enabled=self.precision != torch.float32):
                loss, cross_entropy = slice_loss(self.model, batch[index], self.recipe, seed)
            return torch.autograd.grad(loss / tokens, self.parameters), cross_entropy

        self.model.zero_grad()
        total = 0.0
        for slice_gradients, cross_entropy in self.workers.map(gradients, range(len(batch))):
            total += cross_entropy
            for parameter, gradient in zip(self.parameters, slice_gradients, strict=True):
                parameter.grad = (
                    gradient.contiguous() if parameter.grad is None else parameter.grad.add_(gradient)
                )
        nn.utils.clip_grad_norm_(self.parameters, 1.0)

        rate = self.recipe.rate(self.step)
        self.muon.step(rate, self.workers)
        for group in self.adam.param_groups:
            group["lr"] = rate
        self.adam.step()
        self.step += 1
        for name, parameter in self.model.named_parameters():
            self.average[name].lerp_(parameter.detach(), 1 / (1 + self.step * AVERAGED_SHARE))
        return total / tokens

    def state_dict(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "model": self.model.state_dict(),
            "average": self.average,
            "muon": self.muon.momenta,
            "adam": self.adam.state_dict(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.step = state["step"]
        self.model.load_state_dict(state["model"])
        self.average = {name: tensor.to(self.device) for name, tensor in state["average"].items()}
        self.muon.momenta = [tensor.to(self.device) for tensor in state["muon"]]
        self.adam.load_state_dict(state["adam"])
