"""Every worked line holds on a calculator, from the digits that it prints."""

import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.arrays import softmax
from explorer.figures.base.style import number, percent
from tests.conftest import TINY
from tests.screens import PAIRS, every_screen
from tests.tiers import how_many

KEYS = {
    "exp": math.exp,
    "ReLU": lambda x: max(x, 0),
    "Swish": lambda x: x / (1 + math.exp(-x)),
}
GELUS = (
    lambda x: x / 2 * (1 + math.erf(x / math.sqrt(2))),
    lambda x: x / 2 * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))),
)


def typed_in(expression, gelu=GELUS[0]):
    plain = expression.translate(str.maketrans("−×÷", "-*/")).replace("∞", "inf")
    return eval(plain, {"inf": math.inf, "GELU": gelu, **KEYS})


def rounds_to(value, written):
    digits = len(written.partition(".")[2])
    return abs(value - typed_in(written)) <= 0.5 * 10.0**-digits


def assert_holds(line):
    *sides, result = line.split(" = ")
    if len(sides) == 2:  # exp(score) ÷ Σ = its value ÷ the total
        assert rounds_to(typed_in(sides[0].removesuffix(" ÷ Σ")), sides[1].partition(" ÷ ")[0]), line
    if sides:
        whole = 100 if result.endswith("%") else 1
        assert any(rounds_to(whole * typed_in(sides[-1], gelu), result.rstrip("%")) for gelu in GELUS), line


@settings(max_examples=how_many(24, quick=2))
@given(
    model=st.sampled_from(["bundled", "bundled", *TINY]),
    text=st.sampled_from([english for _, english in PAIRS]),
    off=st.sampled_from(["", "", "scaling", "future-mask", "residual"]),
    positions=st.fixed_dictionaries(
        {name: st.integers(1, 9) for name in ("layer", "head", "token", "step", "key", "query")}
        | {"unit": st.integers(1, 300)}
    ),
)
def test_each_line_gives_its_printed_result(show, model, text, off, positions):
    pages = every_screen(show, model=model, task="translate", text=text, off=off, **positions)
    panels = [page.screen.worked.lines for page in pages if page.screen.worked]
    assert len(panels) > 20
    for lines in panels:
        for _, line in lines:
            assert_holds(line)


@pytest.mark.parametrize("line", ["5.36 − 0.51 = 4.86", "exp(7.577) ÷ Σ = 1952.696 ÷ 1981 = 0.986"])
def test_the_calculator_catches_a_wrong_line(line):
    with pytest.raises(AssertionError):
        assert_holds(line)


def test_a_result_is_printed_the_same_where_the_next_line_uses_it(show):
    for stage, part in (("encoder-attention", "heads"), ("decoder-ffn-norm", "histogram")):
        first, second, _ = (line for _, line in show(stage=stage, part=part, key=2).screen.worked.lines)
        assert first.rpartition("= ")[2] == second.partition(" ")[0]


@pytest.mark.parametrize("model", ["bundled", "t5", "t5-flan"])
def test_the_arithmetic_ends_in_the_traced_value(show, model):
    def last(stage, **more):
        positions = {"layer": 1, "head": 1, "token": 2, "step": 2, "unit": 3, "key": 4}
        page = show(
            model=model, task="translate", text="the cat saw a dog.", stage=stage, **positions, **more
        )
        return page.scene, page.screen.worked.lines[-1][1].rpartition("= ")[2]

    scene, result = last("encoder-attention")
    assert result == number(float(scene.attention.weights[0, 1, 3]), 3)
    scene, result = last("encoder-ffn-norm", part="histogram")
    assert result == number(float(scene.add_norm.norm.output[1, 2]))
    scene, result = last("decoder-ffn")
    assert result == number(float(scene.block.ffn.hidden[1, 2]))
    scene, result = last("linear")
    assert result == percent(float(sorted(softmax(scene.trace.logits[1]))[-3]))


def test_a_masked_cell_opens_its_arithmetic(show):
    screen = show(stage="masked-attention", part="mask", query=1, key=3).screen
    *_, (_, masking), (_, share) = screen.worked.lines
    assert masking.endswith("→ −∞") and re.fullmatch(r"exp\(−∞.*\) ÷ Σ = 0 ÷ [\d.]+ = 0\.000", share)
    assert all(trace["hoverongaps"] for trace in screen.chart.traces[1:] if "z" in trace)
