"""The glossary of tensor axes, and names for the shapes that recur.

*batch    any number of leading axes; a single sentence has none
token     a position in the text that a stack reads; in attention, the token that is looking
source    a position in the encoder's text, seen from the decoder
key       the token that is looked at
head      one attention head
d_model   the width of a token's vector
d_head    the width of one head's queries, keys and values (the paper's d_k)
d_ffn     the width inside the feed-forward network
vocab     one entry of the vocabulary

Within one call, axes of the same name have the same length. The tests check that.
"""

from jaxtyping import Bool, Float, Int, Shaped

from explorer.model.backend import Tensor

Ids = Int[Tensor, "*batch token"]
SourceIds = Int[Tensor, "*batch source"]
PerToken = Shaped[Tensor, "*batch token"]

Vectors = Float[Tensor, "*batch token d_model"]
Memory = Float[Tensor, "*batch source d_model"]  # the encoder's output
LookedAt = Float[Tensor, "*batch looked_at d_model"]  # an attention's own input, or the memory
Positions = Float[Tensor, "token d_model"]
Hidden = Float[Tensor, "*batch token d_ffn"]
Logits = Float[Tensor, "*batch token vocab"]

HeadVectors = Float[Tensor, "*batch head token d_head"]
KeyVectors = Float[Tensor, "*batch head key d_head"]
Scores = Float[Tensor, "*batch head token key"]
ScoreBias = Float[Tensor, "head token key"]
Mask = Bool[Tensor, "... #token _"]  # over the scores: True hides a key
Padding = Bool[Tensor, "*batch _"]  # over a batch of texts: True where a short one was filled up
