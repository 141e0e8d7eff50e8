"""Our model code against `transformers`, the reference implementation."""

import pytest
import torch
from captum.attr import LayerGradientXActivation
from torch.testing import assert_close
from transformers import TemperatureLogitsWarper, TopKLogitsWarper, TopPLogitsWarper

import explorer
from explorer.inference.decoding import Sampling
from explorer.inference.gradients import gradient_times_input
from tests import tiny
from tests.conftest import from_hub

TEXT = "the dog saw a red fish in the water and the cat runs home."
LONG_TARGET = " ".join(tiny.sentences(5, seed=1))


def assert_same_pass(result, model, tolerance):
    trace = result.trace
    with torch.no_grad():
        theirs = model(
            trace.source_ids[None], decoder_input_ids=trace.decoder_ids[None], output_attentions=True
        )
    pairs = [(trace.logits, theirs.logits), (trace.encoder.output, theirs.encoder_last_hidden_state)]
    for layers, name, maps in (
        (trace.encoder.layers, "self_attention", theirs.encoder_attentions),
        (trace.decoder.layers, "self_attention", theirs.decoder_attentions),
        (trace.decoder.layers, "cross_attention", theirs.cross_attentions),
    ):
        pairs += [
            (getattr(layer, name).weights, weights) for layer, weights in zip(layers, maps, strict=True)
        ]
    for ours, reference in pairs:
        assert_close(ours, reference[0], atol=tolerance, rtol=0)


def assert_same_run(checkpoint, folder, text, tolerance=1e-4, target=LONG_TARGET):
    model, tokenizer = tiny.reference(folder)
    result = explorer.run(checkpoint, text, max_tokens=24)
    assert result.trace.source_ids.tolist() == tokenizer(text).input_ids
    greedy = model.generate(result.trace.source_ids[None].clone(), max_new_tokens=24, num_beams=1)[0, 1:]
    assert list(result.output_ids) == greedy.tolist()
    assert_same_pass(result, model, tolerance)

    forced = explorer.run(checkpoint, text, target=target)
    assert list(forced.output_ids) == tokenizer(text_target=target).input_ids
    assert_same_pass(forced, model, tolerance)
    return result, tokenizer


@pytest.mark.parametrize("name", tiny.ENCODER_DECODERS)
def test_tiny_models(name, tiny_folder):
    text = f">>fr<< {TEXT}" if name == "marian-opus" else TEXT
    result, _ = assert_same_run(explorer.load(tiny_folder(name)), tiny_folder(name), text)
    assert (result.source_tokens[0] == ">>fr<<") == (name == "marian-opus")


@pytest.mark.parametrize(
    "text",
    [
        "私は猫が好きです。",
        "Where is the station?",
        "𠮷田さんは鰯が好き🐟",
        "cat </s> dog <pad> <s>",
        "ＡＢＣ　ｶﾞｲﾄﾞ “x”",
    ],
)
def test_bundled_model(bundled, text):
    result, tokenizer = assert_same_run(
        bundled, bundled.folder, text, target="昨日、Tomは図書館で本を3冊読みましたか？"
    )
    assert result.text == tokenizer.decode(result.output_ids, skip_special_tokens=True).replace("\ufffd", "")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["google-t5/t5-small", "google/flan-t5-small"])
def test_real_t5_models(name):
    checkpoint = from_hub(name)
    text = "translate English to German: The café’s   3 tables are ﬁne, 猫 said.\nReally?"
    result, tokenizer = assert_same_run(checkpoint, checkpoint.folder, text, 1e-3)
    written = tokenizer.decode(result.output_ids, clean_up_tokenization_spaces=False)
    assert result.text == written.removesuffix(tokenizer.eos_token) and "<unk>" in result.text


@pytest.mark.parametrize("length", [1, 2, 20])
def test_targets_of_any_length_are_masked(bundled, length):
    ids = torch.arange(300, 300 + length)
    trace = bundled.model(ids, ids)
    assert_same_pass(type("Run", (), {"trace": trace}), tiny.reference(bundled.folder)[0], 1e-4)


@pytest.mark.parametrize(
    ("head", "stack", "module"),
    [
        ("encoder.2.3", "encoder", "self_attn"),
        ("decoder.2.3", "decoder", "self_attn"),
        ("cross.2.3", "decoder", "encoder_attn"),
    ],
)
def test_removing_a_head_zeroes_its_columns_of_w_o(bundled, head, stack, module):
    model, _ = tiny.reference(bundled.folder)
    d_head = bundled.model.config.d_head
    model.get_submodule(f"model.{stack}.layers.1.{module}.out_proj").weight.data[
        :, 2 * d_head : 3 * d_head
    ] = 0
    assert_same_pass(explorer.run(bundled, TEXT, off=head), model, 1e-4)


def test_removing_a_t5_head(tiny_folder):
    model, _ = tiny.reference(tiny_folder("t5"))
    model.decoder.block[0].layer[1].EncDecAttention.o.weight.data[:, 6:12] = 0
    assert_same_pass(
        explorer.run(explorer.load(tiny_folder("t5")), TEXT, off="cross.1.2", max_tokens=9), model, 1e-4
    )


@pytest.mark.parametrize("beams", [2, 4])
def test_beam_search(each_family, beams):
    model, _ = tiny.reference(each_family.folder)
    for text in (TEXT, "who brought two fish.", "a bird sings."):
        result = explorer.run(each_family, text, beams=beams, max_tokens=16)
        theirs = model.generate(
            result.trace.source_ids[None].clone(),
            max_new_tokens=16,
            num_beams=beams,
            num_return_sequences=beams,
            return_dict_in_generate=True,
            output_scores=True,
        )
        for branch, ids, score in zip(
            result.run.beam_search.finished, theirs.sequences, theirs.sequences_scores, strict=True
        ):
            assert list(branch.ids) == ids[1 : 1 + len(branch.ids)].tolist()
            assert branch.score == pytest.approx(float(score), abs=1e-4)
        assert_same_pass(result, model, 1e-4)  # its attention is that of the winning beam's own tokens


@pytest.mark.parametrize(
    ("temperature", "top_k", "top_p"),
    [(1, 0, 1), (0.3, 0, 1), (2, 5, 1), (1.5, 0, 0.8), (3, 20, 0.5), (1, 0, 0)],
)
def test_filtered_distributions(cats, temperature, top_k, top_p):
    scores = TemperatureLogitsWarper(float(temperature))(None, cats.trace.logits.clone())
    scores = TopKLogitsWarper(top_k)(None, scores) if top_k else scores
    scores = TopPLogitsWarper(top_p)(None, scores) if top_p < 1 else scores
    assert_close(
        Sampling(temperature, top_k, top_p).probabilities(cats.run.trace.logits),
        scores.softmax(-1).double().numpy(),
        atol=1e-5,
        rtol=0,
    )


def test_attribution_equals_captum(each_family):
    result, step = explorer.run(each_family, TEXT, target="a bird sings."), 2
    model, _ = tiny.reference(each_family.folder)
    encoder = model.get_encoder()
    encoder.embed_tokens = torch.nn.Embedding.from_pretrained(
        encoder.embed_tokens.weight.detach().clone(), freeze=False
    )

    def log_probabilities(ids):
        return (
            model(ids, decoder_input_ids=result.trace.decoder_ids[None].clone())
            .logits[:, step]
            .log_softmax(-1)
        )

    theirs = LayerGradientXActivation(log_probabilities, encoder.embed_tokens).attribute(
        result.trace.source_ids[None].clone(), target=result.output_ids[step]
    )
    assert theirs.abs().max() > 1e-3
    assert_close(gradient_times_input(result.run, step), theirs[0].detach().numpy(), atol=1e-4, rtol=1e-3)
