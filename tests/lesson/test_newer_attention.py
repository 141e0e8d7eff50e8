"""The screens on Qwen3's Q/K norm and Llama 3's slowed rotation show what `transformers` computes."""

import cmath
import math
import re

import pytest
import torch
from torch.testing import assert_close

import explorer
from explorer.figures.base.style import Display
from explorer.inference.engine import Engine
from explorer.lesson.navigation import tour
from explorer.lesson.navigation.view import View
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages import lesson_screen
from explorer.model.description import describe
from explorer.tasks import CONTINUE
from tests import tiny
from tests.lesson.test_captions import assert_caption_is_in_picture
from tests.lesson.test_worked import assert_holds

AT = {"layer": 2, "head": 3, "token": 4}


@pytest.fixture
def screen_of(tiny_folder):
    def screen_of(name, part, lang="en", off=(), **view):
        run = explorer.run(explorer.load(tiny_folder(name)), "the dog saw a red fish", off=off, max_tokens=2)
        view = View.of(stage="masked-attention", part=part, **AT | view)
        scene = StageScene.of(Engine(), view, CONTINUE, run.run, lang, Display(narrow=lang == "ja"))
        assert scene.part == part
        return scene, lesson_screen(scene)

    return screen_of


def column(screen, n):
    return torch.tensor(screen.table().frame().iloc[:, n].tolist())


@pytest.mark.parametrize(("name", "new"), [("qwen3", ["qk-norm"]), ("llama3", ["slowing"]), ("qwen2", [])])
def test_a_model_gets_only_the_screens_that_are_true_of_it(tiny_folder, name, new):
    route = tour.route(describe(explorer.load(tiny_folder(name)).model.config), full=True)
    assert [stop.part for stop in route if stop.part in ("qk-norm", "slowing")] == new


def test_the_norm_is_drawn_from_what_goes_into_the_reference_and_comes_out(screen_of, tiny_folder):
    scene, screen = screen_of("qwen3", "qk-norm", unit=12 + 5)
    model, seen = tiny.reference(tiny_folder("qwen3"))[0], []
    for norm in (model.model.layers[1].self_attn.q_norm, model.model.layers[1].self_attn.k_norm):
        norm.register_forward_hook(lambda _, given, output: seen.extend([given[0][0, 3], output[0, 3]]))
    with torch.no_grad():
        model(torch.tensor(scene.ids[None]))
    expected = [seen[0][2], seen[1][2], seen[2][1], seen[3][1]]  # the third head has the second key
    assert_close([column(screen, n) for n in (0, 2, 3, 5)], expected, atol=1e-4, rtol=0)
    assert float(column(screen, 1).square().mean()) == pytest.approx(1, abs=1e-3)
    assert screen.worked.lines[-1][1].endswith(f"{expected[3][4]:.2f}".replace("-", "−"))
    assert_close(column(screen_of("qwen3", "turning")[1], 0), expected[1], atol=1e-4, rtol=0)


def test_without_norms_nothing_is_said_to_be_divided(screen_of):
    _, screen = screen_of("qwen3", "qk-norm", off="layer-norm")
    assert column(screen, 0).equal(column(screen, 2)) and screen.worked is None
    assert "Divided" not in screen.drawing.svg and "RMSNorm" not in screen.formula


@pytest.mark.parametrize("name", ["qwen3", "llama3"])
def test_each_pair_turns_at_the_speed_of_the_reference(screen_of, tiny_folder, name):
    _, screen = screen_of(name, "turning")
    before, after = (torch.complex(*column(screen, n).chunk(2)) for n in (0, 1))
    speeds = tiny.reference(tiny_folder(name))[0].model.rotary_emb.inv_freq.tolist()
    assert_close(
        after, before * torch.tensor([cmath.rect(1, 3 * speed) for speed in speeds]), atol=1e-4, rtol=0
    )
    assert f"↺ {round(math.degrees(3 * speeds[3]))}°" in screen.drawing.svg


def test_the_slowing_and_its_formula_give_the_speeds_of_the_reference(screen_of, tiny_folder):
    _, screen = screen_of("llama3", "slowing")
    speeds = tiny.reference(tiny_folder("llama3"))[0].model.rotary_emb.inv_freq
    assert_close(column(screen, 2), math.tau / speeds, atol=0, rtol=1e-5)
    assert re.findall(r"\d+", screen.summary) == ["8", "2", "5", "8", "1"]
    assert column(screen, 1).tolist()[:2] == [1, 1] and column(screen, 1).tolist()[3:] == [1 / 8] * 5
    assert "500^{2i/16}" in screen.formula and r"(64 / \lambda_i - 1) / 3" in screen.formula
    t = (64 / (math.tau * 500 ** (4 / 16)) - 1) / 3
    assert float(column(screen, 1)[2]) == pytest.approx(t + (1 - t) / 8, abs=1e-5)


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize(("name", "part"), [("qwen3", "qk-norm"), ("qwen3", "qkv"), ("llama3", "slowing")])
def test_captions_are_in_their_pictures_and_worked_lines_hold(screen_of, name, part, lang):
    for unit in (0, 1, 3, 8, 20, 999):
        scene, screen = screen_of(name, part, lang, unit=unit)
        assert_caption_is_in_picture(scene, screen)
        for _, line in screen.worked.lines:
            assert_holds(line)


def test_the_arithmetic_ends_in_the_share_of_the_table(screen_of):
    for pair in range(8):
        _, screen = screen_of("llama3", "slowing", unit=pair + 1)
        assert screen.worked.lines[-1][1].endswith(f"= {column(screen, 1)[pair]:.3f}")
