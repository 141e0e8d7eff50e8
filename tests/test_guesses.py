"""A guess at the output saves time, and never changes a result."""

import pytest
import torch

from explorer.model import UNCHANGED
from explorer.running import guesses, runs
from explorer.running.decoding import Stepper, generate
from explorer.running.decoding.draft import draft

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


def test_waiting_sentences_are_guessed_together_each_to_its_own_limit(bundled):
    waiting = [
        guesses.Wanted(bundled, text, runs.Settings(max_tokens=2 + 9 * n)) for n, text in enumerate(TEXTS)
    ]
    for one in waiting:
        guesses.announce(one, bundled.source.encode(one.text))
    guesses.run(waiting[1])
    assert all(map(guesses.is_known, waiting))
    for one in waiting:
        assert list(guesses.run(one).output_ids) == step_by_step(bundled, one.text, one.settings.max_tokens)
