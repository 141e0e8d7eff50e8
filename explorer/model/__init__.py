"""The 2017 encoder-decoder Transformer. Start reading at `transformer.py`."""

from explorer.model.config import Config
from explorer.model.interventions import UNCHANGED, Head, Interventions, Part
from explorer.model.trace import Trace
from explorer.model.transformer import Transformer

__all__ = ["UNCHANGED", "Config", "Head", "Interventions", "Part", "Trace", "Transformer"]
