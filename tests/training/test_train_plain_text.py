"""`train` and `evaluate` with `--task continue` and `--task fill`."""

import math
import unicodedata
from functools import cache

import pytest
import torch
import transformers

import explorer
from explorer.checkpoints.record import read_record
from explorer.hosts.cli import main
from tests.conftest import ROOT

SMALL = "--vocab 330 --layers 1 --heads 2 --d-model 32 --d-ffn 64 --batch-tokens 300 --slices 2 --warmup 10"
LINES = [
    f"{name} {verb} {thing}."
    for name in ("Ann", "Bob", "Eve", "Max")
    for verb, thing in (("drinks", "tea"), ("reads", "books"), ("rides", "horses"))
]
REFERENCES = {"continue": transformers.AutoModelForCausalLM, "fill": transformers.AutoModelForMaskedLM}
SENTENCES = (ROOT / "tests/sentences.tsv").read_text("utf-8").replace("\t", "\n").splitlines()


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "lines.txt"
    path.write_text("\n".join(LINES * 5), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def trained(text):
    @cache
    def trained(task, settings=f"{SMALL} --steps 250 --learning-rate 0.01"):
        out = text.with_name(f"{task}{len(settings)}")
        main(["train", str(text), "--task", task, "--out", str(out), *settings.split()])
        return out

    return trained


@pytest.fixture(scope="module")
def siblings(trained):
    return lambda task: trained(task, "--from bundled --steps 1 --batch-tokens 100")


def test_it_learns_to_continue_and_to_stop(trained):
    result = explorer.run(explorer.load(trained("continue")), "Eve rides")
    assert (result.text, result.output_tokens[-1]) == (" horses.", "</s>")


def test_it_learns_to_fill_from_what_follows(trained):
    assert explorer.run(explorer.load(trained("fill")), "Bob [MASK] books.").text == "Bob reads books."


@pytest.mark.parametrize("task", REFERENCES)
def test_transformers_gives_the_same_ids_and_logits(trained, siblings, task):
    for folder in (trained(task), siblings(task)):
        ours, theirs = explorer.load(folder), transformers.AutoTokenizer.from_pretrained(folder)
        reference, loading = REFERENCES[task].from_pretrained(folder, output_loading_info=True)
        assert not any(loading.values())
        for typed in ("Max reads [MASK].", "私は[MASK]が 好き。", "  ｶﾞﾗｽ 𠮷  it’s\n"):
            ids = ours.source.encode(typed)
            assert theirs(typed)["input_ids"] == ids
            expected = reference(torch.tensor([ids])).logits[0]
            torch.testing.assert_close(ours.model(torch.tensor(ids)).logits, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("task", REFERENCES)
def test_a_sibling_has_the_translators_tokens(bundled, siblings, task):
    sibling = explorer.load(siblings(task)).source
    untidy = [" I  like cats ", "私は\u3000猫 が好き？", "ﾃﾞﾊﾟｰﾄ，ＡＢＣ１２３", "a </s> b", "“Hi”… 〜"]
    for typed in [*SENTENCES, *untidy, unicodedata.normalize("NFD", "ご飯が café")]:
        assert sibling.encode(typed, framed=False) == bundled.target.encode(typed, framed=False)
    assert sibling.pieces == bundled.target.pieces | {bundled.target.size: "[MASK]"}
    assert sum(path.stat().st_size for path in siblings(task).iterdir()) < 13e6


def test_a_blank_stands_for_one_token_and_its_space(siblings):
    tokenizer = explorer.load(siblings("fill")).source
    whole, blanked = tokenizer.encode("I like cats."), tokenizer.encode("I [MASK] cats.")
    assert blanked == [whole[0], tokenizer.blank_id, *whole[2:]]


def test_perplexity_is_that_of_the_references_loss(trained, tmp_path, capsys):
    folder = trained("continue")
    (tmp_path / "one.txt").write_text("Ann reads tea.\n", encoding="utf-8")
    capsys.readouterr()
    main(["evaluate", str(tmp_path / "one.txt"), "--model", str(folder)])
    header, values = (line.split("\t") for line in capsys.readouterr().out.splitlines())
    ids = torch.tensor([[*explorer.load(folder).source.encode("Ann reads tea."), 0]])
    loss = REFERENCES["continue"].from_pretrained(folder)(ids, labels=ids).loss.item()
    assert header == ["perplexity", "first", "among five", "ends"]
    assert float(values[0]) == pytest.approx(math.exp(loss), abs=0.06, rel=1e-3) and values[3] == "100.0"


@pytest.mark.parametrize("task", REFERENCES)
def test_a_finished_model_is_continued_in_its_own_task(text, trained, tmp_path, task):
    out = tmp_path / "more"
    main(["train", str(text), "--from", str(trained(task)), "--out", str(out), "--steps=2", f"--dev={text}"])
    last = read_record(out)["points"][-1]
    assert last["step"] == 252 and last["dev"]["among five"] > 90 and last["attempts"]


@pytest.mark.slow
def test_a_continued_run_prints_only_its_own_scores(text, trained, tmp_path, capsys):
    parent = trained("continue", f"{SMALL} --steps 2 --dev {text}")
    assert "step 2\tperplexity" in capsys.readouterr().out
    line = ["train", str(text), f"--from={parent}", "--steps=1"]
    main([*line, f"--out={tmp_path}/a"])
    assert capsys.readouterr().out == f"Wrote {tmp_path}/a\n"
    main([*line, f"--out={tmp_path}/b", f"--dev={text}"])
    scores, _ = capsys.readouterr().out.splitlines()
    assert scores.startswith("step 3\tperplexity")


@pytest.mark.slow
@pytest.mark.parametrize("task", REFERENCES)
def test_long_paragraphs_teach_and_score_as_their_sentences_do(tmp_path, task, capsys):
    results = []
    for name, joint in (("lines", "\n"), ("prose", " ")):
        path, out = tmp_path / f"{name}.txt", tmp_path / name
        path.write_text(joint.join(LINES * 30), encoding="utf-8")
        main(["train", str(path), f"--task={task}", f"--out={out}", *SMALL.split(), "--steps=2"])
        assert ("split at" in capsys.readouterr().err) == (name == "prose")
        main(["evaluate", str(path), f"--model={out}"])
        results.append(((out / "model.safetensors").read_bytes(), capsys.readouterr().out))
    assert results[0] == results[1]


def test_a_model_of_another_shape_is_refused(text, trained, tmp_path):
    with pytest.raises(SystemExit, match="not a model that train can continue"):
        main(["train", str(text), "--task=fill", f"--from={trained('continue')}", f"--out={tmp_path}/out"])
