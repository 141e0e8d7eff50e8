"""The glossary of tensor axes, and names for the shapes that recur.

*batch    any number of leading axes; a single sentence has none
token     a position in the sentence (`source` or `target` where the side matters)
query     the token that is looking
key       the token that is looked at
head      one attention head
d_model   the width of a token's vector
d_head    the width of one head's queries, keys and values (the paper's d_k)
d_ffn     the width inside the feed-forward network
vocab     one entry of the vocabulary
"""

from typing import Annotated

from torch import Tensor

Vector = Annotated[Tensor, "dimension"]
Matrix = Annotated[Tensor, "row column"]

Ids = Annotated[Tensor, "*batch token"]
Vectors = Annotated[Tensor, "*batch token d_model"]
PerToken = Annotated[Tensor, "*batch token"]
HeadVectors = Annotated[Tensor, "*batch head token d_head"]
Scores = Annotated[Tensor, "*batch head query key"]
Mask = Annotated[Tensor, "*batch head query key"]  # True hides a key; axes of length 1 broadcast
Hidden = Annotated[Tensor, "*batch token d_ffn"]
Logits = Annotated[Tensor, "*batch target vocab"]
