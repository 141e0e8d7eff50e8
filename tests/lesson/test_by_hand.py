"""The tiny model, worked out from what its screens print."""

import re
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest

import explorer
from explorer.lesson import experiments
from explorer.lesson.by_hand.operations import to_two
from explorer.lesson.navigation import tour
from explorer.lesson.navigation.stages import SHEETS
from explorer.model import Part
from tests.screens import as_float, every_screen, writing
from tests.tiers import sample

TINY = {"model": "bundled-tiny"}


def grids(screen):
    """Each matrix, by its title, from the text in the picture."""
    found = {}
    for group in ElementTree.fromstring(screen.drawing.svg).iter():
        if group.get("class") == "numbers":
            cells = [text for text in group.iter() if text.tag.endswith("text")]
            values = [as_float(cell.text.replace("∞", "inf")) for cell in cells]
            found[group.get("data-key")] = np.reshape(values, (len({cell.get("y") for cell in cells}), -1))
    return found


def sheets(show, **parameters):
    for stop in tour.route(show(**TINY).scene.model):
        for n, name in enumerate(SHEETS[stop.stage.kind] if stop.part == "numbers" else (), 1):
            yield (
                (stop.stage.name, name),
                show(**TINY, stage=stop.stage.name, part="numbers", sheet=n, **parameters),
            )


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum(-1, keepdims=True)


def test_it_reverses_every_input():
    tiny = explorer.load("bundled-tiny")
    assert tiny.model.config.d_model == 4
    for text in map("".join, product("ABC", repeat=4)):
        assert explorer.run(tiny, text).text == text[::-1]
    assert explorer.run(tiny, "ａ b,Ｃ c").text == "CCBA"


def test_the_forward_pass_follows_from_the_printed_numbers_alone(show):
    """Only parameters and positions are read off. All else is computed here, and kept to two decimals."""
    printed = {place: grids(page.screen) for place, page in sheets(show, text="ABCC", step=5)}
    vocabulary = ["</s>", "<unk>", "<pad>", "<s>", "A", "B", "C"]

    def through(x, *place):
        matrix, bias, *_ = printed[place].values()
        return (x @ matrix + bias).round(2)

    def embed(stage, tokens):
        rows = printed[stage, "look_up"]["The whole table"][[vocabulary.index(one) for one in tokens]]
        return rows * 2 + printed[stage, "position"]["Positions"][: len(tokens)]

    def add_norm(stage, x, correction):
        total, (gamma, beta) = x + correction, printed[f"{stage}-norm", "stretch"]["γ and β"]
        normalised = (total - total.mean(1, keepdims=True).round(2)) / total.std(1, keepdims=True).round(2)
        return (normalised.round(2) * gamma + beta).round(2)

    def attend(stage, x, y):
        scores = (through(x, stage, "query") @ through(y, stage, "key").T / 2).round(2)
        if stage == "masked-attention":
            scores[np.triu_indices(len(x), 1)] = -np.inf
        mixed = (softmax(scores).round(2) @ through(y, stage, "value")).round(2)
        return add_norm(stage, x, through(mixed, stage, "output"))

    def feed_forward(stage, x):
        return add_norm(stage, x, through(through(x, stage, "widen").clip(0), stage, "narrow"))

    tiny = explorer.load("bundled-tiny")
    for text in map("".join, product("ABC", repeat=4)):
        x = embed("encoder-embedding", [*text, "</s>"])
        memory, written, sure = feed_forward("encoder-ffn", attend("encoder-attention", x, x)), ["<s>"], []
        while written[-1] != "</s>":
            y = embed("decoder-embedding", written)
            y = feed_forward(
                "decoder-ffn", attend("cross-attention", attend("masked-attention", y, y), memory)
            )
            probabilities = softmax(through(y[-1:], "linear", "logits"))[0]
            written.append(vocabulary[probabilities.argmax()])
            sure.append(probabilities.max())
        run = explorer.run(tiny, text).run
        assert written[1:] == run.output_tokens and sure == pytest.approx(
            run.output_probabilities.tolist(), abs=0.1
        )


@pytest.mark.parametrize("off", sample(["", *Part, "cross.1.1"], 3))
def test_each_cell_on_paper_is_close_to_the_models(show, off):
    for place, page in sheets(show, text="BACA", step=3, query=2, key=3, off=off):
        model, paper = (re.findall(r"−?(?:\d+\.\d\d|∞)", page.screen.summary) * 2)[:2]
        assert model in writing(page.screen) and "…" not in page.screen.drawing.svg
        assert model == paper or as_float(paper) == pytest.approx(as_float(model), abs=0.1), place


def test_halves_are_rounded_as_people_do():
    assert list(map(to_two, (5.05 / 2, -6.01 / 2, 0.124))) == [2.53, -3.01, 0.12]


def test_a_products_terms_are_its_lit_row_and_column(show):
    for row, column in product(range(5), range(4)):
        screen = show(
            **TINY, stage="encoder-ffn", part="numbers", sheet=3, query=row + 1, key=column + 1
        ).screen
        right, bias, left, _ = grids(screen).values()
        lines = [re.findall(r"−?\d+\.\d+", line) for line in writing(screen) if "×" in line]
        terms = np.array([list(map(as_float, line)) for line in lines])
        assert (
            terms[:, 0].tolist() == left[row].tolist() and terms[:, 1].tolist() == right[:, column].tolist()
        )
        assert terms[:, 2] == pytest.approx(terms[:, 0] * terms[:, 1])
        total = next(line for line in writing(screen) if line.startswith("Total"))
        assert as_float(total.split()[-1]) == pytest.approx(terms[:, 2].sum() + bias[0, column])
        assert screen.drawing.svg.count('fill-opacity="0.38"') == 8 + 8 + 1 + 1


def test_next_and_back_go_through_every_operation(show):
    pages = [show(**TINY, lang="ja", narrow=True)]
    while onward := tour.progress(pages[-1].scene).next:
        pages.append(show(**pages[-1].view.following(onward).parameters() | {"lang": "ja", "narrow": True}))
    counts = [tour.progress(page.scene) for page in pages]
    assert [(one.number, one.total) for one in counts] == [(n, len(pages)) for n in range(1, len(pages) + 1)]
    assert sum(page.scene.part == "numbers" for page in pages) == 51
    for earlier, page, count in zip(pages, pages[1:], counts[1:], strict=False):
        back = show(**page.view.following(count.back).parameters() | {"lang": "ja", "narrow": True})
        assert back.screen.summary == earlier.screen.summary


def test_changing_a_letter_keeps_the_place(show):
    page = show(**TINY, text="abca", stage="cross-attention", part="numbers", sheet=6, query=2, key=4)
    view = page.view.following(page.screen.controls[-1].options[2].go)
    assert (view.text, view.tour.sheet, view.tour.query, view.tour.key) == ("ABAA", 6, 2, 4)


@pytest.mark.parametrize("text", sample(["ABCC", "A", "xA<b>"], 1))
def test_it_also_has_the_usual_screens_and_experiments(show, text):
    for page in every_screen(show, **TINY, text=text):
        assert page.screen and bool(page.notices) == (text != "ABCC")
    for name in experiments.EXPERIMENTS:
        page = show(**TINY, text=text, experiment=name, guess=1)
        assert page.screen or page.problem or page.entry.name != "bundled-tiny"
    assert show(**TINY, text="ABCABCABC").problem.key == "too_long"
