"""A penalty that keeps every layer in use.

At a high learning rate, the first layers tend to rest all their attention on one token, and the
encoder's hidden units to fall silent. Such a layer learns little, and shows a class nothing.
Each term is zero for a healthy layer.
"""

import torch
from torch import Tensor

from explorer.model.axes import Hidden, PerToken, Scores
from explorer.model.trace import StackTrace

WIDEST_SCORES = 2.5  # standard deviation along a row
MOST_NEGLECT = 0.35  # nats
LOWEST_MEAN = 1.6  # standard deviations below zero


def collapse_penalty(encoder: StackTrace, decoder: StackTrace, real: PerToken) -> Tensor:
    """Return the penalty of both stacks. `real` is False for the source's padding."""
    return encoder_penalty(encoder, real) + decoder_penalty(decoder)


def encoder_penalty(encoder: StackTrace, real: PerToken) -> Tensor:
    terms = [_saturation(encoder.layers[0].self_attention.scores.float())]
    for layer in encoder.layers:
        terms.append(_neglect(layer.self_attention.scores.float(), real))
        terms.append(_silence(layer.ffn.pre_activation.float()))
    return torch.stack(terms).sum()


def decoder_penalty(decoder: StackTrace) -> Tensor:
    return _saturation(decoder.layers[0].self_attention.scores.float())


def _saturation(scores: Scores) -> Tensor:
    """Return the penalty for scores so far apart that softmax passes no gradient."""
    spread = (scores.var(-1, correction=0) + 1e-6).sqrt()
    return (spread - WIDEST_SCORES).relu().mean()


def _neglect(scores: Scores, real: PerToken) -> Tensor:
    """Return the penalty for keys that no query looks at. A head may be sharp, if its rows differ."""
    keys, queries = real[:, None, None, :], real[:, None, :, None]
    log_weights = scores.masked_fill(~keys, -1e4).log_softmax(-1)
    received = log_weights.masked_fill(~queries, -1e4).logsumexp(-2, keepdim=True)  # 0 is a fair share
    neglect = -(received * keys).sum(-1) / keys.sum(-1)
    return (neglect - MOST_NEGLECT).relu().mean()


def _silence(pre_activation: Hidden) -> Tensor:
    """Return the penalty for units that hardly any token lifts above zero."""
    rows = pre_activation.flatten(0, -2)
    mean = rows.mean(0)
    deviation = ((rows.detach() - mean.detach()).square().mean(0) + 1e-4).sqrt()
    return (-mean / deviation - LOWEST_MEAN).relu().mean()
