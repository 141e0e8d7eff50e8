"""The Transformer, in its three shapes. Start reading at `encoder_decoder.py`, the model of 2017."""

from explorer.model.config import Config
from explorer.model.encoder_decoder import Transformer
from explorer.model.interventions import UNCHANGED, Edit, Head, Interventions, Part
from explorer.model.trace import Trace

__all__ = ["UNCHANGED", "Config", "Edit", "Head", "Interventions", "Part", "Trace", "Transformer"]
