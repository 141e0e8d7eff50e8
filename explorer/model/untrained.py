"""Where training starts: tied, random weights."""

from explorer.model.backend import nn, xp
from explorer.model.config import Config
from explorer.model.encoder_decoder import Transformer
from explorer.model.shapes import Model, build


def untrained(config: Config, seed: int) -> Transformer:
    model = Transformer(config)
    initialise(model, seed)
    return model


def untrained_model(config: Config, seed: int) -> Model:
    """Return an untrained model of whichever shape the config has."""
    model = build(config)
    initialise(model, seed)
    return model


def initialise(model: Model, seed: int) -> None:
    model.tie_weights()
    generator = xp.Generator().manual_seed(seed)
    for name, parameter in model.named_parameters():
        if name.endswith("table"):
            nn.init.normal_(parameter, std=model.config.d_model**-0.5, generator=generator)
        elif name.endswith("bias"):
            nn.init.zeros_(parameter)
        elif name.endswith("weight"):
            # Small corrections at first keep a post-norm stack stable.
            gain = 0.5 if name.endswith(("w_o.weight", "w_2.weight")) else 0.8
            nn.init.xavier_uniform_(parameter, gain, generator=generator)
