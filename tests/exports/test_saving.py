"""Tables, figures and handouts: whole, marked if the run was changed, and safe to write."""

import csv
import io
import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
import torch
from streamlit.testing.v1 import AppTest

import explorer
from explorer.exports.handout import handout_file
from explorer.figures.base import tables
from explorer.hosts.cli import main
from explorer.lesson.navigation import tour
from explorer.model.description import describe
from tests.conftest import ROOT, SENTENCE, command, refusal
from tests.tiers import sample

CHANGES = {
    "Untrained weights": {"untrained": 1},
    "Your own target": {"target": "Dogs bark."},
    "seed 7": {"seed": 7},
    "Off: Cross, layer 3 · Head 2": {"off": "cross.3.2"},
}


def cells(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


def csv_of(result, stage, part):
    return result._screen(stage.name, part, "en").table().csv("")


def handout(page, lang="en"):
    html = handout_file(page.engine, page.view, page.task, page.scene.run, lang).decode()
    return html[html.index("<h1>") :]


def test_an_attention_table_is_queries_by_keys_and_never_windowed(bundled):
    result = explorer.run(bundled, "はい、" * 20, max_tokens=30)
    table = result.table("cross-attention", layer=2, head=3)
    assert list(table.index) == result.decoder_tokens and list(table.columns) == result.source_tokens
    traced = result.trace.decoder.layers[1].cross_attention.weights[2]
    assert torch.equal(torch.tensor(table.to_numpy()).float(), traced)


def test_every_screen_has_a_table(each_family):
    result = explorer.run(each_family, "the cat saw a dog.", max_tokens=4)
    for stage, part in tour.every_stop(describe(each_family.model.config)):
        table = result.table(stage.name, part)
        assert isinstance(table, pd.DataFrame) and not table.empty
        assert len(cells(csv_of(result, stage, part))) == 1 + len(table)


def test_reading_saves_each_token_with_its_weight(cats):
    table = cats.table("cross-attention", "reading")
    assert list(table.index) == cats.source_tokens and table.iloc[:, 0].sum() == pytest.approx(1)


def test_csv_opens_in_excel_without_formulas():
    values = np.array([[-0.5, float("-inf"), 1.0]])
    data = tables.matrix(values, ["=1+1"], ["猫", "@a", 'a,"b"']).csv("")
    assert data.startswith(b"\xef\xbb\xbf")
    assert cells(data) == [["", "猫", "'@a", 'a,"b"'], ["'=1+1", "-0.5", "", "1"]]


def test_stacked_tables_have_the_bytes_that_pandas_would_write():
    upper = tables.columns(["猫", "a,b"], {"id": [3, 12000], "word": ['"', "x\ny"], "p": [1 / 3, 1e-12]})
    lower = tables.matrix(np.float32([[0.1, -2]]), [7], ["p", "q"])
    frame = pd.concat({"A": upper.frame(), "B": lower.frame()})
    expected = frame.to_csv(index_label=["mark", ""], lineterminator="\r\n", float_format="%.8g")
    assert tables.stacked({"A": upper, "B": lower}).csv("mark") == expected.encode("utf-8-sig")


def test_our_own_labels_need_no_apostrophe(cats):
    for stage, part in tour.every_stop(describe(cats.checkpoint.config)):
        rows = cells(csv_of(cats, stage, part))
        assert not [cell for cell in rows[0] if cell.startswith("'")]


@pytest.mark.parametrize("words", sample(CHANGES, 2))
def test_a_changed_run_says_so_in_its_files(show, words):
    page = show(stage="cross-attention", **CHANGES[words])
    assert words in cells(page.screen.table().csv(page.mark))[0][0] and words in handout(page)


def test_a_plain_run_has_no_mark(show):
    page = show(target=" \u3000")
    assert not page.changes and not page.mark and "Changed" not in handout(page)


def test_a_changed_handout_uses_plain_words(show):
    assert "fixed by training" not in handout(show(untrained=1))
    assert "cross.3.2" not in handout(show(off="cross.3.2"), "ja")


def test_a_changed_run_says_so_in_a_notebook(bundled):
    result = explorer.run(bundled, SENTENCE, off="future-mask")
    assert "Off: Future mask" in result.figure("softmax").layout.title.text
    assert "Off: Future mask" in result.figure("tokens").svg
    assert "Off: Future mask" in result.table("softmax")._repr_html_()


def test_figures_stand_on_white_paper_and_survive_export(cats):
    chart, drawing = cats.figure("cross-attention"), cats.figure("tokens")
    assert isinstance(chart, go.Figure) and isinstance(chart.data[0], go.Heatmap)
    assert chart.layout.paper_bgcolor == "#ffffff" and 'height="100%" fill="#ffffff"' in drawing._repr_svg_()
    bundle = chart._repr_mimebundle_()
    assert "Plotly.newPlot" in bundle["text/html"] and json.dumps(bundle["application/vnd.plotly.v1+json"])


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"layer": -1}, "layer"),
        ({"head": "2"}, "head"),
        ({"stage": "x"}, "stage"),
        ({"part": "mask"}, "part"),
    ],
)
def test_a_wrong_argument_gets_one_line(cats, arguments, named):
    assert named in str(refusal(cats.figure, **arguments)) and named in str(refusal(cats.table, **arguments))


@pytest.mark.slow
def test_export_replaces_a_handout_but_nothing_else(tmp_path):
    notes, old = tmp_path / "notes.html", tmp_path / "old.html"
    notes.write_text("<h1>My notes</h1>")
    old.write_text("<title>Transformer Explorer: old</title>")
    refused = command("export", "猫", "--out", notes)
    assert (
        refused.returncode and refused.stderr.count(b"\n") == 1 and notes.read_text() == "<h1>My notes</h1>"
    )
    assert command("export", "猫", "--out", old, "--max-tokens", 2).returncode == 0
    assert "Explorer: 猫</title>" in old.read_text("utf-8") and len(list(tmp_path.iterdir())) == 2


def test_someones_own_page_runs():
    page = AppTest.from_file(ROOT / "examples" / "own_page.py", default_timeout=60).run()
    page.text_input[0].set_value("犬が走る。").run()
    page.slider[1].set_value(4).run()
    expected = explorer.run(explorer.load(), "犬が走る。")
    assert not page.exception and page.text[0].value == expected.text and page.get("plotly_chart")
    assert page.dataframe[0].value.iloc[:, 1:].to_numpy().tolist() == (
        expected.table("cross-attention", layer=page.slider[0].value, head=4).to_numpy().tolist()
    )
    assert page.text_input[0].set_value(" ").run().warning and not page.exception


@pytest.mark.parametrize(
    "texts, kind, cause",
    [
        (["猫", "犬"], "handout", "Only --kind lesson"),
        (["猫"] * 11, "lesson", "10 texts"),
        (["猫と" * 60, "--question", "誰？"], "lesson", "100 tokens"),
    ],
)
def test_export_names_its_limits(tmp_path, texts, kind, cause):
    with pytest.raises(SystemExit, match=cause):
        main(["export", *texts, "--kind", kind, "--max-tokens", "3", "--out", str(tmp_path / "out.html")])
    assert not (tmp_path / "out.html").exists()
