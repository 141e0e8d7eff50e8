"""Choosing the output, token by token: greedy, sampled, or by beam search."""

from explorer.running.decoding.beam import BeamSearch, beam_search
from explorer.running.decoding.generate import generate
from explorer.running.decoding.sampling import GREEDY, Sampling
from explorer.running.decoding.stepper import Stepper

__all__ = ["GREEDY", "BeamSearch", "Sampling", "Stepper", "beam_search", "generate"]
