import functools

import numpy as np
import plotly.graph_objects as go
import pytest
import torch

import explorer
from explorer.model import UNCHANGED, Config, Head, Interventions, Part, Trace, Transformer

TEXT = "赤いネコです。"


@pytest.fixture(scope="module")
def result(stored):
    return explorer.run(explorer.load(stored / "model"), TEXT)


def test_each_keyword_gives_the_same_output(result, recorded):
    for call in (call for call in recorded["calls"] if "seed" not in call["keywords"]):
        run = explorer.run(result.checkpoint, TEXT, **call["keywords"])
        for name in ("output_ids", "source_tokens", "decoder_tokens", "output_tokens"):
            assert list(getattr(run, name)) == call[name], call["keywords"]
        assert run.text == call["text"] and len(run.notices) >= call["notices"]


def test_a_seed_always_gives_the_same_sample(result):
    """It is not the sample of the first two releases, whose generator a browser does not have."""
    keywords = {"temperature": 2.5, "top_k": 20, "top_p": 0.95, "seed": 4, "max_tokens": 8}
    assert explorer.run(result.checkpoint, TEXT, **keywords).text == "A rednanaWこ"


def test_the_traces_field_paths(result, stored):
    def follow(record, name):
        return record.layers[int(name)] if name.isdigit() else getattr(record, name)

    saved = np.load(stored / "trace.npz")
    paths = [name for name in saved if "." in name or name in ("source_ids", "decoder_ids", "logits")]
    assert len(paths) > 60 and isinstance(result.trace, Trace)
    for path in paths:
        tensor = functools.reduce(follow, path.split("."), result.trace)
        np.testing.assert_allclose(tensor, saved[path], atol=1e-4, rtol=1e-4, err_msg=path)
    layer = result.trace.encoder.layers[0]
    assert layer.self_attention.divisor == 4 and layer.self_attention.position_bias is None
    assert layer.ffn_norm.norm.mean.shape == layer.ffn_norm.norm.deviation.shape == (9,)
    assert layer.ffn.gate is None and result.trace.encoder.final_norm is None


def test_every_figure_is_still_there_and_plotly_stays_plotly(result, recorded):
    assert result.figures.keys() >= recorded["figures"].keys()
    for stage, figures in recorded["figures"].items():
        for part, kind in figures["parts"].items():
            figure = result.figure(stage, part, layer=1, head=2, step=2, token=1, lang="ja")
            assert isinstance(figure, go.Figure) if kind == "plotly" else figure.svg.startswith("<svg")
        default, named = result.figure(stage), result.figure(stage, figures["default"])
        assert default.svg == named.svg if hasattr(default, "svg") else default.to_json() == named.to_json()


def test_a_heatmap_holds_the_weights(result):
    heatmap = result.figure("cross-attention", layer=1, head=2, step=6).data[0]
    assert isinstance(heatmap, go.Heatmap)
    np.testing.assert_allclose(
        heatmap.z, result.trace.decoder.layers[0].cross_attention.weights[1], atol=1e-4
    )


def test_a_mistake_is_one_line(result):
    with pytest.raises(Exception, match=r"\A[^\n]*wings[^\n]*\Z"):
        explorer.run(result.checkpoint, TEXT, off="wings")


def test_the_model_classes(result):
    model = Transformer(Config(11, 13, 8, 4, 16, 2, 1, 2))
    changes = Interventions(frozenset({Part.FFN, Head("cross", 0, 1)}))
    trace = model(torch.tensor([1, 2, 3]), torch.tensor([4, 5]), changes)
    assert isinstance(trace, Trace) and trace.logits.shape == (2, 13)
    assert not trace.decoder.layers[0].cross_attention.head_outputs[1].any()
    assert (
        model(source_ids=torch.tensor([[1]]), decoder_ids=torch.tensor([[4]]), changes=UNCHANGED).logits.ndim
        == 3
    )
    assert str(Head("cross", 0, 1)) == "cross.1.2" and Part("future-mask") is Part.FUTURE_MASK

    t5 = {"norm_first": True, "norm": "rms", "norm_epsilon": 1e-6, "positions": "relative"}
    t5 |= {"relative_buckets": 8, "relative_max_distance": 12, "activation": "gelu_tanh", "gated_ffn": True}
    t5 |= {"scale_embeddings": False, "scale_scores": False, "scale_output": True, "biases": False}
    trace = Transformer(Config(11, 13, 8, 4, 16, 2, 1, 2, **t5))(torch.tensor([1, 2]), torch.tensor([4]))
    assert trace.encoder.final_norm and trace.encoder.layers[0].self_attention.position_bias is not None

    again = result.checkpoint.model(result.trace.source_ids, result.trace.decoder_ids)
    torch.testing.assert_close(again.logits, result.trace.logits, atol=1e-4, rtol=0)
