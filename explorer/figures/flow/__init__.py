"""The flow: a whole run in one drawing, with a lane for each token through every layer."""

from explorer.figures.flow.contents import Candidate, Choice, Door, Flow, Layer, Stack, Sublayer
from explorer.figures.flow.picture import draw

__all__ = ["Candidate", "Choice", "Door", "Flow", "Layer", "Stack", "Sublayer", "draw"]
