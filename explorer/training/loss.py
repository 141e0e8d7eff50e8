"""The loss of one slice."""

from functools import partial
from typing import Annotated

import torch
from torch import Tensor
from torch.nn import functional

from explorer.model import Interventions, Transformer
from explorer.training.batches import Slice
from explorer.training.collapse import collapse_penalty
from explorer.training.recipe import Recipe
from explorer.training.vocabulary import PAD_ID

ALWAYS_COMPETE = 2200  # the commonest targets, which are in every softmax
RAREST_CHANCE = 0.03


def slice_loss(model: Transformer, batch: Slice, recipe: Recipe, seed: int) -> tuple[Tensor, float]:
    """The smoothed loss to minimise and the plain cross-entropy, each summed over the tokens."""
    device = model.linear.weight.device
    generator = torch.Generator(device).manual_seed(seed)
    source, target, counts = (tensor.to(device) for tensor in batch)
    changes = Interventions(dropout=partial(_dropout, rate=recipe.dropout, generator=generator))

    padding = source == PAD_ID
    encoder = model.encode(source, changes, padding)
    real = target[:, 1:] != PAD_ID
    decoder = model.decode(target[:, :-1], encoder.output, changes, padding)
    hidden = decoder.output[real]
    labels = target[:, 1:][real]

    weight, bias = model.linear.weight, model.linear.bias
    rivals, log_chance = _sample_rivals(counts, labels, generator)
    logits = functional.linear(
        hidden, functional.embedding(rivals, weight), bias[rivals] - log_chance
    ).float()
    columns = torch.searchsorted(rivals, labels)
    cross_entropy = functional.cross_entropy(logits, columns, reduction="sum")
    # Label smoothing needs only the mean of all logits, which is the logit of the mean row.
    right = (hidden * functional.embedding(labels, weight)).sum() + bias[labels].sum()
    mean = (hidden.sum(0) * weight.mean(0)).sum() + len(labels) * bias.mean()
    penalty = recipe.collapse_penalty * len(labels) * collapse_penalty(encoder, decoder, source != PAD_ID)
    return cross_entropy + recipe.label_smoothing * (right - mean) + penalty, cross_entropy.item()


def _sample_rivals(
    counts: Annotated[Tensor, "vocab"], labels: Annotated[Tensor, "token"], generator: torch.Generator
) -> tuple[Annotated[Tensor, "rival"], Annotated[Tensor, "rival"]]:
    """Sampled softmax: a token drawn with chance p counts 1/p times. It saves a third of the work."""
    chance = torch.ones_like(counts, dtype=torch.float32)
    if len(counts) > 2 * ALWAYS_COMPETE:
        common = counts.topk(ALWAYS_COMPETE).values[-1].clamp(min=1)
        chance = (counts / common).clamp(RAREST_CHANCE, 1).index_fill(0, labels, 1)
    rivals = (torch.rand(len(counts), generator=generator, device=counts.device) < chance).nonzero()[:, 0]
    return rivals, chance[rivals].log()


def _dropout(x: Tensor, rate: float, generator: torch.Generator) -> Tensor:
    """Takes its own generator, because slices run in parallel and must still repeat exactly."""
    if rate == 0:
        return x
    return x * ((torch.rand(x.shape, generator=generator, device=x.device) >= rate) / (1 - rate))
