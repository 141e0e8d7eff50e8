"""A guess at the output, or a batch, saves time and changes no result."""

import dataclasses

import pytest
import torch

import explorer
from explorer.inference import guesses, runs, workshop
from explorer.inference.decoding import Stepper, generate
from explorer.inference.decoding.draft import draft
from explorer.model import UNCHANGED
from explorer.model.trace import named_tensors

TEXTS = [
    "雨が降ってきた。",
    "My aunt keeps bees.",
    "猫",
    "駅まで歩いて十分かかります。",
    "Where did you put the keys?",
]


@torch.inference_mode()
def step_by_step(checkpoint, text, limit):
    return generate(Stepper.reading(checkpoint, [checkpoint.source.encode(text)], UNCHANGED), limit)[0]


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("limit", [3, 40])
@torch.inference_mode()
def test_the_draft_writes_what_the_model_does(bundled, text, limit):
    memory = bundled.model.encode(torch.tensor(bundled.source.encode(text)), UNCHANGED).output
    assert draft(bundled.model, memory, bundled.generation, limit)[0] == step_by_step(bundled, text, limit)


def test_a_wrong_guess_is_found_out(bundled):
    right = runs.run(bundled, TEXTS[0])
    for guess in (right.output_ids, (*right.output_ids[:2], 900, *right.output_ids[3:])):
        made = runs.run(bundled, TEXTS[0], guess=guess)
        assert made.output_ids == right.output_ids
        torch.testing.assert_close(made.trace.logits, right.trace.logits, atol=1e-4, rtol=0)


def announced(checkpoint, texts):
    """A copy of the model, so that no other test's runs are waiting or kept."""
    checkpoint = dataclasses.replace(checkpoint)
    waiting = [
        guesses.Wanted(checkpoint, text, runs.Settings(max_tokens=2 + 9 * n)) for n, text in enumerate(texts)
    ]
    for one in waiting:
        guesses.announce(one, checkpoint.source.encode(one.text))
    return waiting


def test_waiting_sentences_are_run_together_as_each_would_be_alone(each_family):
    waiting = announced(each_family, TEXTS)
    workshop.keep(waiting[1], guesses.run(waiting[1]))
    for one in waiting:
        made = workshop.make(workshop.Order(one, lambda: pytest.fail("run again"), slow=False)).result
        alone = runs.run(*one)
        assert (made.output_ids, made.settings) == (alone.output_ids, alone.settings)
        tensors = dict(named_tensors(made.trace))
        torch.testing.assert_close(tensors, dict(named_tensors(alone.trace)), atol=2e-4, rtol=1e-4)
        assert all(one.untyped_storage().nbytes() == one.nbytes for one in tensors.values())


def test_a_long_text_is_not_run_with_short_ones(long_folder):
    *short, long = announced(explorer.load(long_folder), [*TEXTS, "駅まで歩いて十分かかります。" * 12])
    guesses.run(short[0])
    assert all(map(guesses.is_known, short)) and not guesses.is_known(long)
