"""The strip under each stage holds traced values, and each stop takes in what the last gave out."""

from functools import partial
from itertools import pairwise

import numpy as np
import pytest

from explorer.arrays import softmax
from explorer.lesson.navigation import tour
from explorer.lesson.stages.common import carried
from explorer.lesson.stages.common.motion import motion
from explorer.model.trace import named_tensors
from tests.conftest import TINY
from tests.tiers import sample


@pytest.fixture(scope="module", params=sample(["bundled", *TINY[:2]], 2))
def model(request):
    return {"model": request.param} | ({"text": "駅はどこですか。"} if request.param == "bundled" else {})


def pages(show, stops, **view):
    description = show(**view).scene.model
    return [show(stage=stage.name, part=part, **view) for stage, part in stops(description)]


def leg_of(scene):
    return scene.spec.strip(scene)


def loads(leg):
    return filter(None, (leg.before, leg.after, *(step.added for step in leg.steps)))


@pytest.mark.parametrize("changes", [{}, {"layer": 2, "off": "ffn,residual,future-mask"}])
def test_every_strip_holds_the_values_that_its_key_names(show, model, changes):
    checked = 0
    for page in pages(show, tour.every_stop, **model, **changes):
        if not (leg := leg_of(page.scene)):
            assert page.scene.stage.kind == "overview" or page.scene.part in ("layers", "recap")
            continue
        arrays = dict(named_tensors(page.scene.trace))
        arrays["logits"] = -np.sort(-arrays["logits"])
        arrays["probabilities"] = softmax(arrays["logits"])
        for load in loads(leg):
            kind, path, position, _ = load.key.split("/")
            assert int(position) == page.scene.place.position
            if kind == "tensor" and isinstance(load.content, str):
                assert load.content == f"ID {arrays[path][int(position)]}"
            elif kind == "tensor":
                values = arrays[path][int(position)]
                np.testing.assert_allclose(load.content, values[:32], rtol=1.3e-6, atol=1e-5)
                assert f"{len(load.content)}" in load.extent and f"{len(values):,}" in load.extent
                checked += 1
    assert checked > 60


def test_each_stop_takes_in_what_the_last_gave_out(show, model):
    shown = [
        page
        for page in pages(show, partial(tour.route, full=True), layer=1, step=2, tour="full", **model)
        if leg_of(page.scene)
    ]
    for earlier, later in pairwise(shown):
        last, this = leg_of(earlier.scene), leg_of(later.scene)
        if this == last or earlier.scene.place.side != later.scene.place.side:
            continue
        if later.scene.stage.kind == "linear":  # the layers between are skipped, and it says so
            assert this.passed == later.scene.place.layers
            assert last.after.key in motion(later.scene, later.screen).moves[0].origins
        else:
            assert this.before == last.after, later.view


@pytest.mark.parametrize(
    ("layer", "words"), [(1, "In: “駅” ("), (2, "after layer 1 ("), (3, "after layers 1–2 (")]
)
def test_it_says_which_layers_were_passed(show, layer, words):
    scene = show(text="駅はどこですか。", stage="encoder-attention", token=1, layer=layer).scene
    assert words + "first 32 of 256 values)" in carried.strip(scene).svg


def test_a_part_that_is_switched_off_is_not_drawn_as_a_step(show):
    def steps(off):
        return [step.name for step in leg_of(show(stage="encoder-ffn-norm", off=off).scene).steps]

    assert [steps(off) for off in ("", "residual", "layer-norm")] == [["+", "Norm"], ["Norm"], ["+"]]
