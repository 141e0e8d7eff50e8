"""Choosing the output, token by token: greedy, sampled, or by beam search."""

from explorer.inference.decoding.beam import BeamSearch, beam_search
from explorer.inference.decoding.generate import generate
from explorer.inference.decoding.sampling import GREEDY, Sampling
from explorer.inference.decoding.stepper import Stepper

__all__ = ["GREEDY", "BeamSearch", "Sampling", "Stepper", "beam_search", "generate"]
