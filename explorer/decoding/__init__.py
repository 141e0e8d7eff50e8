"""Choosing the output, token by token: greedy, sampled, or by beam search."""

from explorer.decoding.beam import BeamSearch, beam_search
from explorer.decoding.generate import generate
from explorer.decoding.sampling import GREEDY, Sampling
from explorer.decoding.stepper import Stepper

__all__ = ["GREEDY", "BeamSearch", "Sampling", "Stepper", "beam_search", "generate"]
