"""For code that takes a model of any shape."""

from typing import cast

from explorer.model.config import Config
from explorer.model.decoder_only import DecoderOnly
from explorer.model.description import Shape, describe
from explorer.model.encoder_decoder import Transformer
from explorer.model.encoder_only import EncoderOnly
from explorer.model.interventions import Side
from explorer.model.stack import Stack

Model = Transformer | DecoderOnly | EncoderOnly
MODELS: dict[Shape, type[Model]] = {
    Shape.ENCODER_DECODER: Transformer,
    Shape.DECODER_ONLY: DecoderOnly,
    Shape.ENCODER_ONLY: EncoderOnly,
}


def build(config: Config) -> Model:
    return MODELS[describe(config).shape](config)


def stack_of(model: Model, side: Side) -> Stack:
    return cast(Stack, model.get_submodule(side))
