"""Every screen, without a browser."""

import csv
import io
import json
import re
from html import unescape
from itertools import pairwise
from urllib.parse import urlencode, urlsplit
from xml.etree import ElementTree

import plotly.graph_objects as go
import pytest
import torch
from explorer.figures.table import as_csv
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer
from explorer.figures.style import Display, number, percent
from explorer.lesson import stages, tour
from explorer.lesson.experiments import EXPERIMENTS
from explorer.lesson.view import View
from explorer.model import Part
from explorer.tasks import question as questions
from explorer.ui import content
from explorer.ui.server import Server
from explorer.ui.shelf import Shelf
from tests.conftest import ROOT

MARKUP = "a <b> & *c* $5 $6 :red[x] %{x} {y} =1+1 </script>"
TINY = ("marian-separate", "t5", "t5-flan")


@pytest.fixture(scope="module")
def show(tiny_folder):
    shelf = Shelf([str(tiny_folder(name)) for name in TINY])
    shelf.entries[questions.DEFAULT_MODEL] = shelf.entries["t5-flan"]

    def show(lang="en", narrow=False, **parameters):
        view = View.read({"model": "bundled"} | {name: str(value) for name, value in parameters.items()})
        page = content.compose(Server(shelf, None), view, lang, Display(narrow))
        assert page.problem is None or page.problem.key != "unexpected"
        assert "steps" in content.regions(page)
        return page

    return show


def every_screen(show, **parameters):
    config = show(**parameters).scene.config
    for stage in stages.in_order(config):
        for part in stages.parts(stage, config):
            yield show(stage=stage.name, part=part, **parameters)


def assert_sound(screen):
    assert screen.title and screen.text and screen.summary and screen.rows
    assert not re.search(r"\b(nan|inf)\b", screen.summary)
    if screen.chart:
        json.dumps(screen.chart.spec(), allow_nan=False)
    if screen.drawing:
        ElementTree.fromstring(screen.drawing.svg)


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"lang": "ja", "narrow": True, "text": "猫", "step": 1, "key": 2, "unit": 9},
        {"text": "はい、" * 40, "step": 99, "token": 70, "key": 3},
        {"text": MARKUP, "off": "future-mask,scaling,encoder.1.1", "step": 2},
        {"off": ",".join(Part), "lang": "ja"},
        {"off": "future-mask", "target": "I love dogs.", "step": 2, "key": 4},
        {"untrained": 1},
        {"model": "marian-separate", "text": "a cat.", "layer": 3},
        {
            "model": "t5",
            "task": "translate",
            "lang": "ja",
            "off": "encoder-positions,decoder-positions,layer-norm",
        },
        {"model": "t5-flan", "task": "question", "layer": 3, "head": 9},
    ],
    ids=urlencode,
)
def test_every_screen_and_experiment_draws(show, parameters):
    pages = list(every_screen(show, **parameters))
    assert len({page.scene.stage for page in pages}) == 18
    pages += [show(experiment=name, guess=1, **parameters) for name in EXPERIMENTS if name != "passage"]
    for page in pages:
        if page.problem:
            assert page.problem.key in ("never_scales", "no_record")
        else:
            assert_sound(page.screen)


def test_every_chart_is_valid_plotly(show):
    pages = [*every_screen(show), *(show(experiment=name, guess=1) for name in EXPERIMENTS)]
    charts = [page.screen.chart for page in pages if page.screen.chart]
    assert len(charts) > 40 and all(go.Figure(chart.spec()).data for chart in charts)


NUMBERS = st.sampled_from(["0", "1", "2", "7", "-3", "999999999999", "0.5", "1e400", "nan", "", "二", "²"])


@settings(max_examples=150)
@given(
    st.fixed_dictionaries(
        {},
        optional={
            **dict.fromkeys(
                ("text", "target", "other", "question", "off", "prefix", "theme"),
                st.text(st.characters(), max_size=12),
            ),
            **dict.fromkeys(
                (
                    "layer",
                    "head",
                    "step",
                    "token",
                    "query",
                    "key",
                    "unit",
                    "guess",
                    "point",
                    "seed",
                    "temperature",
                    "top_k",
                    "top_p",
                    "beams",
                ),
                NUMBERS,
            ),
            "stage": st.sampled_from([*stages.STAGES, "nowhere"]),
            "part": st.sampled_from(
                ["mask", "mix", "scores", "reading", "histogram", "bias", "shift", "waves", "x"]
            ),
            "experiment": st.sampled_from([*EXPERIMENTS, *[""] * 10]),
            "model": st.sampled_from([*TINY, "bundled", "../pretrained", "/etc"]),
        },
    )
)
def test_any_url_gives_a_screen_or_a_message(show, parameters):
    page = show(**parameters)
    assert (page.screen is None) == (page.problem is not None)
    assert View.from_query(urlencode(page.view.parameters())) == page.view


@settings(max_examples=60)
@given(st.text(st.characters(), min_size=1, max_size=25), st.sampled_from(list(stages.STAGES)))
def test_any_text_gives_a_screen_or_a_prompt(show, text, stage):
    page = show(text=text, stage=stage)
    if page.problem:
        assert page.problem.key == "empty"
    else:
        assert_sound(page.screen)


def test_a_url_cannot_name_a_path(show, bundled):
    assert show(model=bundled.folder, text="a cat.").entry.name == TINY[0]


def test_a_stale_selection_is_clamped(show):
    scene = show(text="Hi.", stage="cross-attention", step=12, head=8, layer=40, token=99).scene
    assert (scene.step, scene.head, scene.layer) == (scene.run.steps - 1, 3, 2)
    assert View(text="a", step=5, key=2, head=3).following("text=b") == View(text="b", head=3)
    assert View(text="a", step=5).following("lang=ja") == View(text="a", step=5, lang="ja")


@pytest.mark.parametrize(
    "text", ["駅はどこですか。", "the dog saw the dog", "はい、はい、はい", "3 10 2 100"]
)
def test_heatmaps_hold_the_traced_weights_with_one_row_for_each_token(show, text):
    for stage in ("encoder-attention", "masked-attention", "cross-attention"):
        page = show(text=text, target="1 1 2 and 1", stage=stage, layer=2, head=3)
        run, chart, attention = page.scene.run, page.screen.chart, page.scene.recorded()
        queries = run.source_tokens if stage == "encoder-attention" else run.decoder_tokens
        keys = run.decoder_tokens if stage == "masked-attention" else run.source_tokens
        drawn = chart.traces[0]
        expected = [
            [None if stage == "masked-attention" and k > q else w for k, w in enumerate(row)]
            for q, row in enumerate(attention.weights[2].tolist())
        ]
        assert drawn["z"] == expected and (drawn["type"], drawn["zmin"], drawn["zmax"]) == ("heatmap", 0, 1)
        assert list(map(unescape, drawn["customdata"][2][1])) == [queries[2], keys[1]]
        assert chart.layout["xaxis"]["tickvals"] == list(range(len(keys)))
        assert [row[0] for row in page.screen.rows[1:]] == queries


def test_cross_attention_grows_a_row_at_each_step(show):
    for step in (1, 3):
        chart = show(text="Birds sing.", stage="cross-attention", step=step).screen.chart
        assert len(chart.traces[0]["z"]) == step and "&lt;s&gt;" in chart.layout["yaxis"]["ticktext"][0]


def test_long_input_is_shown_through_a_window(show):
    screen = show(text="猫" * 200, stage="encoder-attention", token=150).screen
    assert len(screen.chart.traces[0]["z"]) == 7 and "/ 201" in screen.chart.layout["yaxis"]["title"]["text"]
    assert screen.drawing.svg.count(">猫<") == 200


@pytest.mark.parametrize("model", ["bundled", "t5", "t5-flan"])
def test_the_written_arithmetic_ends_in_the_traced_value(show, model):
    def last(stage, **more):
        page = show(
            model=model,
            task="translate",
            text="the cat saw a dog.",
            stage=stage,
            token=2,
            step=2,
            unit=3,
            key=4,
            **more,
        )
        return page.scene, [numbers.rpartition("= ")[2] for _, numbers in page.screen.worked.lines]

    scene, results = last("encoder-attention")
    assert results[-1] == number(float(scene.recorded().weights[0, 1, 3]), 3)
    scene, results = last("encoder-ffn-norm", part="histogram")
    assert results[-1] == number(float(scene.recorded("_norm").norm.output[1, 2]))
    scene, results = last("decoder-ffn")
    assert results[-1] == number(float(scene.recorded().hidden[1, 2]))
    scene, results = last("linear")
    logits = scene.trace.logits[1].sort(descending=True).values
    assert results == [number(float(logits[2])), percent(float(logits.softmax(-1)[2]))]


def test_the_softmax_bars_total_one(show):
    assert sum(show(stage="softmax").screen.chart.traces[0]["x"]) == pytest.approx(1)


def test_the_triangle_has_true_lengths(show):
    page = show(stage="encoder-attention-norm")
    step, drawn = page.scene.recorded("_norm"), page.screen.chart.traces
    for side, vectors in zip(drawn, (step.input, step.correction, step.sum), strict=True):
        length = torch.tensor([side["x"], side["y"]]).diff().norm()
        assert float(length) == pytest.approx(float(vectors[page.scene.token].norm()), abs=1e-3)


@pytest.mark.parametrize("model", ["bundled", "t5-flan"])
def test_the_tour_visits_every_stage_and_back_retraces_it(show, model):
    views = [
        View(
            model=model,
            task="translate",
            text="私は猫が好きです。" if model == "bundled" else "a cat.",
            target="" if model == "bundled" else "a dog.",
        )
    ]
    while link := tour.place(show(**views[-1].parameters()).scene).next:
        views.append(views[-1].following(link))
    scenes = [show(**view.parameters()).scene for view in views]
    assert list(dict.fromkeys(scene.stage for scene in scenes)) == stages.in_order(scenes[0].config)
    assert [tour.place(scene).number for scene in scenes] == list(range(1, tour.place(scenes[0]).total + 1))
    assert scenes[-1].step == scenes[-1].run.steps - 1 and 22 <= len(views) <= 30
    for earlier, later in pairwise(scenes):
        back = show(**later.view.following(tour.place(later).back).parameters()).scene
        assert (back.stage, back.part) == (earlier.stage, earlier.part)


def test_the_lesson_is_true_for_t5(show):
    screens = {
        (page.scene.stage.name, page.scene.part): page.screen for page in every_screen(show, model="t5-flan")
    }
    order = list(screens)
    assert order.index(("encoder-attention-norm", "histogram")) < order.index(("encoder-attention", "heads"))
    formulas = " ".join(screen.formula for screen in screens.values())
    assert all(word in formulas for word in ("RMSNorm", "+ B", "⊙")) and not re.search(
        "LayerNorm|PE|sin|Kᵀ / √", formulas
    )
    assert not any("ReLU sets" in screen.text or "γ and β" in screen.text for screen in screens.values())


def test_typed_markup_stays_text(show):
    for page in every_screen(show, text=MARKUP, target=MARKUP):
        html = "".join(content.regions(page).values())
        assert "</script>" not in html and "a <b>" not in html
        if page.screen.chart:
            assert not re.search(r"\$|</s>", json.dumps([page.screen.chart.traces, page.screen.chart.layout]))


def test_csv_opens_in_excel_without_formulas():
    data = as_csv([["=1+1", "猫", "-", "@a", 'a,"b"', -0.5, None, float("-inf")]])
    assert data.startswith(b"\xef\xbb\xbf")
    assert next(csv.reader(io.StringIO(data.decode("utf-8-sig")))) == [
        "'=1+1",
        "猫",
        "'-",
        "'@a",
        'a,"b"',
        "-0.5",
        "",
        "",
    ]


def test_figures_show_in_a_notebook(bundled):
    figures = explorer.run(bundled, "Birds sing.").figures
    assert isinstance(figures["cross-attention"].data[0], go.Heatmap) and figures[
        "tokens"
    ]._repr_svg_().startswith("<svg")


def test_the_links_in_the_docs_open_what_they_name(show):
    text = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md"))
    links = set(re.findall(r"\((http://localhost:8501/\?[^)]+)\)", text))
    assert len(links) > 30
    for url in links:
        view = View.from_query(urlsplit(url).query)
        page = show(**view.parameters())
        assert page.screen and page.view.experiment == view.experiment
        assert view.stage in ("", page.scene.stage.name) and view.part in ("", page.scene.part)
