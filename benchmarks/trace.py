"""Text to full trace against `transformers`, growth with length, the head grid, and `generate`.

With models as arguments, it compares only those, on a short and a long text.
"""

import subprocess
import sys
from dataclasses import replace
from itertools import islice

import torch
import transformers

import explorer
from benchmarks.support.common import ENGLISH, new_sentences, side_by_side
from explorer.analysis.ablation import probability_lost
from explorer.checkpoints import Checkpoint
from explorer.inference import runs
from explorer.model.description import Shape
from explorer.model.trace import named_tensors
from tests.tiny import reference

OUTPUT_TOKENS = 20
ONE_STACK = ("distilbert/distilgpt2", "HuggingFaceTB/SmolLM2-135M-Instruct", "google-bert/bert-base-uncased")
RECORD_ALL = dict.fromkeys(
    ("output_attentions", "output_hidden_states", "output_scores", "return_dict_in_generate"), True
)


def against_transformers(checkpoint: Checkpoint, text: str, rounds: int = 21) -> None:
    model, tokenizer = reference(checkpoint.folder)
    # Our trace has logits for a prompt's tokens too; `generate` leaves them out unless asked.
    all_logits = {"logits_to_keep": 0} if checkpoint.shape is Shape.DECODER_ONLY else {}

    @torch.no_grad()
    def theirs() -> object:
        given = tokenizer(text, return_tensors="pt")
        if checkpoint.shape is Shape.ENCODER_ONLY:
            output = model(**given, output_attentions=True, output_hidden_states=True)
            return tokenizer.decode(
                output.logits[given.input_ids == tokenizer.mask_token_id].argmax(-1)
            ), output
        output = model.generate(**given, max_new_tokens=OUTPUT_TOKENS, **RECORD_ALL, **all_logits)
        return tokenizer.decode(output.sequences[0]), output

    ours, other = side_by_side(
        lambda: explorer.run(checkpoint, text, max_tokens=OUTPUT_TOKENS).text, theirs, rounds=rounds
    )
    tokens = len(checkpoint.source.encode(text))
    times = f"{ours * 1000:.0f} ms against {other * 1000:.0f} ms"
    print(f"{checkpoint.name}, {tokens} tokens: {times}, {other / ours:.2f} times as fast", flush=True)


def short_and_long(name: str) -> None:
    checkpoint = explorer.load(name)
    for tokens in (20, min(300, checkpoint.generation.input_limit - 2 * OUTPUT_TOKENS)):
        text = checkpoint.source.decode(checkpoint.source.encode(ENGLISH * 30)[:tokens])
        against_transformers(
            checkpoint, text + " [MASK]" * (checkpoint.shape is Shape.ENCODER_ONLY), rounds=7
        )


def growth(checkpoint: Checkpoint) -> None:
    """Print how time and memory grow, when source and output are equally long, past the model's limit too."""
    checkpoint = replace(
        checkpoint, generation=replace(checkpoint.generation, input_limit=120, output_limit=120)
    )

    def run(tokens: int) -> runs.Run:
        word = checkpoint.target.ids["▁cat"]
        return runs.run(
            checkpoint, "猫" * (tokens - 1), runs.Settings(prefix=(word,) * tokens, max_tokens=tokens)
        )

    short, long = side_by_side(lambda: run(12), lambda: run(120), rounds=5)
    small, large = (sum(tensor.nbytes for _, tensor in named_tensors(run(n).trace)) for n in (12, 120))
    print(f"120 tokens against 12: time × {long / short:.1f}, trace memory × {large / small:.1f}")


def main(names: list[str]) -> None:
    transformers.logging.set_verbosity_error()  # printing its warnings would count against it
    transformers.logging.disable_progress_bar()
    print(f"{torch.get_num_threads()} threads")
    if names:
        for name in names:
            short_and_long(name)
        return
    bundled, t5 = explorer.load(), explorer.load("google-t5/t5-small")
    sentence = next(new_sentences())
    against_transformers(bundled, sentence)
    for tokens in (20, 300):
        against_transformers(
            t5,
            t5.source.decode(t5.source.encode("translate English to German: " + ENGLISH * 20)[: tokens - 1]),
        )
    for name in ONE_STACK:
        short_and_long(name)
    growth(bundled)
    run = explorer.run(bundled, sentence).run
    print(f"head grid: {side_by_side(lambda: probability_lost(run), rounds=3)[0]:.2f} s")

    lines = "\n".join(islice(new_sentences(), 1000)).encode()
    line = [sys.executable, "-m", "explorer", "generate"]
    (seconds,) = side_by_side(
        lambda: subprocess.run(line, input=lines, capture_output=True, check=True), rounds=1
    )
    print(f"generate: {1000 / seconds:.0f} lines a second, start-up included")


if __name__ == "__main__":
    main(sys.argv[1:])
