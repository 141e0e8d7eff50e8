import random
from itertools import pairwise

import pytest
import torch

import explorer
from explorer.checkpoints.record import read_record
from explorer.cli import main
from explorer.training import japanese
from explorer.training.batches import Batches
from explorer.training.corpus import read_pairs
from explorer.training.evaluation import RESPELLINGS, evaluate
from explorer.training.job import Job, Request
from explorer.training.loss import _sample_rivals
from explorer.training.recipe import Recipe
from explorer.training.recording import loss_curve, spread
from tests import tiny
from tests.conftest import refusal
from tests.test_parity import assert_same_run

COLOURS = {"aka": "red", "ao": "blue", "kuro": "black", "shiro": "white"}
ANIMALS = {"neko": "cat", "inu": "dog", "tori": "bird", "uma": "horse", "saru": "monkey"}
SMALL = {
    "vocab": 340,
    "layers": 1,
    "heads": 2,
    "d_model": 32,
    "d_ffn": 64,
    "batch_tokens": 400,
    "slices": 2,
    "warmup": 10,
}


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    """A toy language whose word order is the reverse of English."""
    pairs = [
        f"{animal} {colour}.\t{COLOURS[colour]} {ANIMALS[animal]}."
        for colour in COLOURS
        for animal in ANIMALS
    ]
    path = tmp_path_factory.mktemp("toy") / "pairs.tsv"
    path.write_text("\n".join(random.Random(0).sample(pairs * 10, 200)), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def trained(toy):
    flags = [
        f"--{name.replace('_', '-')}={value}"
        for name, value in (SMALL | {"steps": 250, "learning_rate": 0.01}).items()
    ]
    main(["train", str(toy), "--out", str(toy.with_name("model")), *flags])
    return toy.with_name("model")


def test_a_toy_task_is_learned_in_both_directions(toy, trained):
    scores = list(evaluate(explorer.load(trained), read_pairs(toy)))
    assert [(score.direction, score.chrf) for score in scores] == [("1→2", 100), ("2→1", 100)]


def test_transformers_reads_the_folder_as_we_do(trained):
    run, _ = assert_same_run(explorer.load(trained), trained, "NEKO ａｋａ.", target=tiny.sentences(1)[0])
    assert run.text == "red cat."


def test_the_record_runs_from_step_zero(trained):
    record = read_record(trained)
    assert [point["step"] for point in record["points"]] == [0, 25, 50, 75, 100, 150, 200, 250]
    assert record["loss"][-1][1] < record["loss"][0][1] / 5
    for text, attempt in record["points"][-1]["attempts"].items():
        assert attempt["text"] == explorer.run(explorer.load(trained), text).text


def test_a_long_record_keeps_its_early_points():
    first_run = [0, 25, 75, 100, 150, 300, 400, 800, 1200, 1600, 3200, 3300]
    kept = spread([*first_run, 4800, 6400, 9600, 12800, 19200, 20000])
    assert len(kept) == 12 and kept[:3] == [0, 25, 75] and kept[-1] == 20000
    assert max(after / before for before, after in pairwise(kept[1:])) <= 3


def test_an_interrupted_run_resumes_to_the_same_weights(toy, tmp_path):
    def job(name):
        return Job(
            Request(
                toy,
                tmp_path / name,
                tmp_path / f"{name}.state",
                settings=SMALL | {"steps": 30, "dropout": 0.1},
            )
        )

    whole = job("whole")
    whole.train()
    job("broken").train(until=13)
    resumed = job("broken")
    assert resumed.trainer.step == 13
    resumed.train()
    for ours, theirs in (
        (resumed.trainer.average, whole.trainer.average),
        (resumed.trainer.model.state_dict(), whole.trainer.model.state_dict()),
    ):
        assert all(torch.equal(ours[name], theirs[name]) for name in ours)
    assert "--seed" in str(
        refusal(Job, Request(toy, tmp_path / "out", tmp_path / "whole.state", settings={"seed": 1}))
    )


@pytest.mark.parametrize("share, in_reverse", [(1, 200), (0.4, 80), (0.001, 1)])
def test_an_epoch_teaches_the_asked_share_in_reverse(toy, trained, share, in_reverse):
    pairs = [tuple(map(japanese.words, pair)) for pair in read_pairs(toy)]
    spm = tuple((trained / f"{side}.spm").read_bytes() for side in ("source", "target"))
    batches = Batches(pairs, spm, 200, seed=0, position=(0, 1000), reverse_share=share)
    targets = [row for part in batches.slices for row in batches.target_spm.decode(part.target.tolist())]
    taught = " ".join(targets).replace(".", " ").split()
    assert sum(word in ANIMALS.values() for word in taught) == 200
    assert sum(word in ANIMALS for word in taught) == in_reverse
    next(batches)
    assert batches.position == (1, 1)  # a position saved in a longer epoch moves on to the next


@pytest.mark.parametrize("share", [0, 1.5, float("nan")])
def test_an_impossible_reverse_share_is_named(share):
    assert "--reverse-share" in str(refusal(lambda: Recipe(reverse_share=share)))


def test_a_finished_model_is_continued_but_never_overwritten(toy, trained, tmp_path):
    assert refusal(Job, Request(toy, trained, tmp_path / "state")).key == "would_overwrite"
    main(
        [
            "train",
            str(toy),
            "--from",
            str(trained),
            "--out",
            str(tmp_path / "more"),
            "--steps=5",
            "--batch-tokens=400",
        ]
    )
    assert read_record(tmp_path / "more")["points"][-1]["step"] == 255
    assert explorer.run(explorer.load(tmp_path / "more"), "inu ao.").text == "blue dog."


@pytest.mark.parametrize(
    "content",
    [
        '猫です。\tIt is a "cat".\nはい。\t"Yes."\n',
        '\ufeff猫です。\tIt is a "cat".\r\n\r\nはい。\t"Yes."\r\n\t\t\r\n',
        '猫です。\tIt is a "cat".\tCC-BY\rはい。 \t "Yes."\t\t7',
        '猫です。\t"It is a ""cat""."\nはい。\t"""Yes."""\n',
        '"猫です。"\t"It is a ""cat""."\n"はい。"\t"""Yes."""\n',
    ],
)
def test_pairs_as_people_save_them(content, tmp_path):
    (tmp_path / "p.tsv").write_bytes(content.encode())
    assert read_pairs(tmp_path / "p.tsv") == [("猫です。", 'It is a "cat".'), ("はい。", '"Yes."')]


@pytest.mark.parametrize("third", [b"no tab", b"\tonly the second", "猫\tcat".encode("cp932")])
def test_an_unusable_line_is_named(third, tmp_path):
    (tmp_path / "p.tsv").write_bytes(b"a\tb\n\n" + third)
    assert "p.tsv, line 3" in str(refusal(read_pairs, tmp_path / "p.tsv"))


def test_hiragana_is_what_people_type():
    assert (
        RESPELLINGS["hiragana"]("私は明日、お母さんと日本で何を食べますか。")
        == "わたしはあした、おかあさんとにほんでなにをたべますか。"
    )
    assert [word.written for word in japanese.words("Good morning.")] == ["Good morning."]


def test_the_sampled_softmax_is_unbiased():
    generator = torch.Generator().manual_seed(0)
    counts, logits = 100_000 // torch.arange(1, 12001), torch.randn(12000, generator=generator)
    draws = [_sample_rivals(counts, torch.tensor([11999]), generator) for _ in range(100)]
    estimate = torch.stack([(logits[rivals] - log_chance).exp().sum() for rivals, log_chance in draws]).mean()
    assert float(estimate) == pytest.approx(float(logits.exp().sum()), rel=0.01)
    assert all(11999 in rivals and len(rivals) < 7000 for rivals, _ in draws)


def test_a_continued_run_averages_its_loss_over_long_stretches():
    curve = loss_curve([1.0, 3.0] * 500, first_step=9000)
    assert curve == [(9120, 2.0), (9550, 2.0), (10_000, 2.0)]
    assert loss_curve([], first_step=0) == loss_curve([], first_step=9000) == []
