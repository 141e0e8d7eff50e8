"""Where training starts: random weights."""

import torch
from torch import nn

from explorer.model.config import Config
from explorer.model.transformer import Transformer


def untrained(config: Config, seed: int) -> Transformer:
    """As in the paper, one table serves both embeddings and the output layer."""
    model = Transformer(config)
    model.linear.weight = model.decoder.embedding.table = model.encoder.embedding.table
    generator = torch.Generator().manual_seed(seed)
    for name, parameter in model.named_parameters():
        if name.endswith("table"):
            nn.init.normal_(parameter, std=config.d_model**-0.5, generator=generator)
        elif name.endswith("bias"):
            nn.init.zeros_(parameter)
        elif name.endswith("weight"):
            # Small corrections at first keep a post-norm stack stable.
            gain = 0.5 if name.endswith(("w_o.weight", "w_2.weight")) else 0.8
            nn.init.xavier_uniform_(parameter, gain, generator=generator)
    return model
