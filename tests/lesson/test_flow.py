"""The flow shows the traced values, for any model and any length, and each of its parts leads somewhere."""

import dataclasses
import re
from collections import defaultdict
from xml.etree import ElementTree

import numpy as np
import pytest

import explorer
from explorer.arrays import softmax
from explorer.figures.base.style import Display, percent
from explorer.figures.flow import draw
from explorer.figures.flow.ribbons import FAINTEST, FAINTEST_FOLLOWED
from explorer.lesson.navigation import playing, tour
from explorer.lesson.navigation.view import View
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages import lesson_screen
from explorer.lesson.stages.common import flow_contents
from explorer.model.untrained import untrained
from tests.conftest import SENTENCE, TINY
from tests.tiers import sample

LONG = "昨日、私は駅の近くの小さな店で友達に会って、一緒に昼ご飯を食べてから、図書館で本を読みました。"
SCREENS = [{}, {"stage": "encoder-output", "part": "layers"}, {"stage": "next-token", "part": "recap"}]


def parsed(drawing):
    return ElementTree.fromstring(re.sub(r' xmlns="[^"]*"', "", drawing.svg, count=1))


def of_class(element, name):
    return [one for one in element.iter() if name in one.get("class", "").split()]


def texts(element):
    return [text.text for text in element.iter("text")]


def attentions(stack, kind):
    return stack.findall(f".//*[@data-part='{kind}']//*[@data-full]")


def followed_weights(attention):
    """By key, as read off the ribbons' widths."""
    (ribbons,), full = of_class(attention, "followed"), float(attention.get("data-full"))
    return {int(path.get("data-from")): float(path.get("stroke-width")) / full for path in ribbons}


def visible(row, faintest):
    return pytest.approx({n: weight for n, weight in enumerate(row.tolist()) if weight >= faintest}, abs=1e-3)


def with_layers(checkpoint, count):
    config = dataclasses.replace(checkpoint.model.config, encoder_layers=count, decoder_layers=count, d_ffn=8)
    deep = dataclasses.replace(checkpoint, model=untrained(config, 0).requires_grad_(False))
    return explorer.run(deep, SENTENCE, target="I like cats.")


@pytest.mark.parametrize("narrow", [False, True])
@pytest.mark.parametrize(
    ("model", "text"),
    [
        ("bundled", SENTENCE),
        pytest.param("bundled", LONG, id="long"),
        *((name, "the cat saw a bird") for name in TINY),
    ],
)
def test_the_strong_ribbons_are_the_traced_weights(show, model, text, narrow):
    page = show(model=model, task="translate", text=text, token=2, step=2, layer=2, narrow=narrow)
    trace, (encoder, decoder) = page.scene.run.trace, of_class(parsed(page.screen.drawing), "stack")
    for stack, layers, kind in [
        (encoder, trace.encoder.layers, "self_attention"),
        (decoder, trace.decoder.layers, "self_attention"),
        (decoder, trace.decoder.layers, "cross_attention"),
    ]:
        for attention, layer in zip(attentions(stack, kind), layers[1:2] if narrow else layers, strict=True):
            row = getattr(layer, kind).weights.mean(0)[1]
            assert followed_weights(attention) == visible(row, FAINTEST_FOLLOWED)


def test_every_ribbon_joins_the_lanes_that_it_stands_for(cats):
    encoder = of_class(parsed(cats.figure("overview")), "stack")[0]
    boxes = [lane.find("g/rect") for lane in encoder.findall("g[@data-lane]")]
    middles = np.array([float(box.get("y")) + float(box.get("height")) / 2 for box in boxes])
    attention = attentions(encoder, "self_attention")[1]
    drawn = np.zeros((len(boxes), len(boxes)))
    for path in attention.iter("path"):
        numbers = [float(number) for number in re.findall(r"[\d.]+", path.get("d"))]
        key, query = (abs(middles - y).argmin() for y in (numbers[1], numbers[-1]))
        drawn[query, key] = float(path.get("stroke-width")) / float(attention.get("data-full"))
    traced = cats.run.trace.encoder.layers[1].self_attention.weights.mean(0)
    shown = (traced >= FAINTEST) | (drawn > 0)
    assert drawn[shown] == pytest.approx(traced[shown], abs=1e-3)


def test_parts_that_are_off_send_nothing(show):
    page = show(off="cross-attention,encoder.1.1,encoder.1.3", token=3)
    encoder, decoder = of_class(parsed(page.screen.drawing), "stack")
    still_on = page.scene.run.trace.encoder.layers[0].self_attention.weights[[1, 3]].mean(0)
    assert followed_weights(attentions(encoder, "self_attention")[0]) == visible(
        still_on[2], FAINTEST_FOLLOWED
    )
    assert attentions(decoder, "cross_attention") == [] and "Cross-attention is off" in page.screen.note
    assert "heads that are on" in page.screen.drawing.svg and "draws on it" not in page.screen.drawing.svg


def test_without_the_mask_a_ribbon_comes_from_the_future(show):
    page = show(off="future-mask", target="I like cats.", step=2)
    decoder = of_class(parsed(page.screen.drawing), "writes")[0]
    row = page.scene.run.trace.decoder.layers[0].self_attention.weights.mean(0)[1]
    drawn = followed_weights(attentions(decoder, "self_attention")[0])
    assert drawn == visible(row, FAINTEST_FOLLOWED) and max(drawn) > 1


@pytest.mark.parametrize("target", ["", "Trains sleep."])
def test_the_chosen_token_has_its_probability_and_joins_the_input(show, target):
    page = show(step=1, target=target)
    run, picture = page.scene.run, parsed(page.screen.drawing)
    share = percent(float(softmax(run.trace.logits[0].astype(float))[run.output_ids[0]]))
    assert texts(picture.find(".//*[@data-key='token/written/0']")) == [run.output_tokens[0], share]
    assert texts(of_class(picture, "joins")[0]) == [run.output_tokens[0]] and share in page.screen.summary
    last = show(step=run.steps, target=target).screen
    assert of_class(parsed(last.drawing), "loop") == [] and run.text in last.summary


@pytest.mark.parametrize("narrow", sample([False, True], 1))
@pytest.mark.parametrize("text", [LONG, "猫" * 254], ids=["34 tokens", "256 tokens"])
def test_a_long_text_keeps_the_followed_label_and_stays_small(show, text, narrow):
    page = show(model="long", text=text, target="猫" * (len(text) - 1), token=20, step=999, narrow=narrow)
    picture = parsed(page.screen.drawing)
    label = picture.find(".//*[@data-key='token/source/19']//text")
    assert label.text == page.scene.run.source_tokens[19] and float(label.get("font-size")) >= 16
    assert len(page.screen.drawing.svg) < 250_000 and len(picture.findall(".//*[@tabindex]")) <= 25
    assert page.screen.drawing.height < (425 if narrow else 440)


def test_with_twelve_layers_only_the_chosen_one_is_open(bundled):
    run = with_layers(bundled, 12)
    picture = parsed(run.figure("overview", layer=7, step=2))
    (attention,) = attentions(picture, "cross_attention")
    row = run.trace.decoder.layers[6].cross_attention.weights.mean(0)[1]
    assert followed_weights(attention) == visible(row, FAINTEST_FOLLOWED)
    unfolding = [f"layer={n}" for n in range(1, 13) if n != 7]
    assert [one.get("data-go") for one in of_class(picture, "folded")] == 2 * unfolding


@pytest.mark.parametrize(("model", "title"), [("bundled", "in layers 2 and 3"), ("t5", "in layer 2")])
def test_the_same_again_names_the_layers_that_there_are(show, model, title):
    page = show(model=model, task="translate", text="the cat", layer=1, **SCREENS[1])
    assert page.screen.title.endswith(title)
    assert len(attentions(parsed(page.screen.drawing), "self_attention")) == page.scene.config.encoder_layers


@pytest.mark.parametrize(
    ("count", "title", "opened"), [(1, "just the one layer", 1), (6, "the 6 layers", 6), (40, "40 layers", 1)]
)
def test_the_same_again_is_true_at_any_depth(bundled, engine, count, title, opened):
    result = with_layers(bundled, count)
    screen = lesson_screen(
        StageScene.of(engine, View.of(**SCREENS[1]), result.task, result.run, "en", Display())
    )
    assert (
        screen.title.endswith(title) and len(attentions(parsed(screen.drawing), "self_attention")) == opened
    )


@pytest.mark.parametrize("narrow", [False, True])
def test_a_decoder_can_be_drawn_with_no_encoder(show, narrow):
    scene = show(step=2).scene
    whole = flow_contents.whole(scene, defaultdict(lambda: "caption"))
    decoder = whole.stacks[1]
    layers = [dataclasses.replace(layer, sublayers=layer.sublayers[::2]) for layer in decoder.layers]
    alone = dataclasses.replace(decoder, layers=layers, reads_source=False)
    picture = parsed(draw(Display(narrow), dataclasses.replace(whole, stacks=[alone])))
    assert len(attentions(picture, "self_attention")) == 3 and of_class(picture, "reading") == []
    assert texts(of_class(picture, "joins")[0]) == [scene.run.output_tokens[1]]


def test_each_part_opens_its_stage_with_its_layer_token_and_step(show):
    page = show(step=4, focus=2, token=3)
    links = [one.get("data-go") for one in parsed(page.screen.drawing).findall(".//*[@data-go]")]
    opened = {
        (view.tour.stage, view.layer, view.token, view.step) for view in map(page.view.following, links)
    }
    assert opened >= {
        ("tokens", 0, 5, 2),
        ("encoder-embedding", 0, 1, 2),
        ("encoder-attention", 2, 3, 2),
        ("encoder-ffn", 3, 8, 2),
        ("encoder-output", 0, 2, 2),
        ("decoder-embedding", 0, 3, 1),
        ("masked-attention", 1, 3, 4),
        ("cross-attention", 3, 3, 2),
        ("decoder-ffn", 2, 3, 4),
        ("linear", 0, 3, 4),
        ("softmax", 0, 3, 4),
        ("next-token", 0, 3, 4),
    }


def test_the_table_holds_the_ribbons_and_the_probabilities(cats, show):
    table, sources = cats.table("overview", step=3), len(cats.source_tokens)
    name = next(name for name, _ in table.index if "Cross" in name and name.endswith("2"))
    traced = cats.run.trace.decoder.layers[1].cross_attention.weights.mean(0)[:3]
    assert table.loc[name].to_numpy()[:, :sources] == pytest.approx(traced, abs=1e-5)
    assert table.iloc[-4, -1] == pytest.approx(float(cats.run.output_probabilities[2]), abs=1e-5)
    assert "猫" in show(stage="overview", step=3).screen.table().csv("").decode()


@pytest.mark.parametrize("screen", SCREENS)
def test_typed_markup_stays_text(show, screen):
    page = show(text='<b a="1">&amp; {x}\x07' * 4, lang="ja", **screen)
    assert parsed(page.screen.drawing).find(".//b") is None and page.screen.table().frame().shape[0] > 0


def played(show, view):
    """Every page that Play shows, from this view on."""
    pages, change = [], playing.play(show(**view.parameters()).scene).start
    while change:
        view = view.following(change)
        pages.append(show(**view.parameters()))
        change = playing.play(pages[-1].scene).onward
    return pages


@pytest.mark.parametrize("start", ["", "stage=next-token&part=recap"])
def test_play_shows_each_step_of_the_flow_and_the_tour_goes_on_from_where_it_was(show, cats, start):
    view = View.from_query(start)
    pages = played(show, view)
    assert [(page.scene.part, page.scene.place.step) for page in pages] == [
        (view.tour.part or "flow", n) for n in range(cats.run.steps)
    ]

    def after_next(page):
        progress = tour.progress(page.scene)
        return page.view.following(progress.next or progress.back)

    assert after_next(pages[-1]) == after_next(show(**view.parameters()))


@pytest.mark.parametrize(
    ("start", "steps"),
    [
        ("stage=softmax&step=3", [3, 4]),
        ("step=2&focus=3", [2, 3, 4]),
        ("stage=next-token&part=recap&step=3", [0, 1, 2, 3, 4]),
    ],
)
def test_play_stays_on_a_screen_that_steps_and_goes_on_after_a_pause(show, start, steps):
    view = View.from_query(start)
    shown = [
        (page.view.tour.stage, page.view.tour.part, page.scene.place.step) for page in played(show, view)
    ]
    assert shown == [(view.tour.stage, view.tour.part, step) for step in steps]
