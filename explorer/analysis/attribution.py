"""An answer, besides raw attention and the gradient, to "which token mattered for this output token?"."""

import numpy as np
from jaxtyping import Float

from explorer.analysis.measures import attentions
from explorer.arrays import Array, lengths
from explorer.inference.any_shape import AnyRun
from explorer.inference.parameters import Parameters
from explorer.model import Head
from explorer.model.description import describe


def norm_weighted_attention(
    run: AnyRun, parameters: Parameters, layer: int, step: int
) -> Float[Array, " source"]:
    """Return the length of what each token adds: ‖Σ_heads weight × value × W_O‖ (Kobayashi et al., 2020)."""
    kind = describe(run.config).reading
    attention = attentions(run.trace_at(step), kind)[layer]
    weighted = attention.weights[:, run.rows[step], :, None] * attention.values
    for number, one in enumerate(weighted):
        if Head(kind, layer, number) in run.settings.off:
            one[...] = 0
    sublayer = "cross_attention" if kind == "cross" else "self_attention"
    w_o = parameters.linear(f"{run.last_side}.layers.{layer}.{sublayer}.w_o").weight
    return lengths(np.concatenate(weighted, -1) @ w_o.T)
