from xml.etree import ElementTree

import pytest

from explorer.page.markup import typeset
from tests.screens import every_screen


def test_a_formula_is_mathml_that_can_wrap():
    formula = typeset(r"a = \allowbreak \sqrt{d_k} \quad 0 < b")
    clauses = ElementTree.fromstring(f"<p>{formula}</p>".replace("<wbr>", ""))
    assert [["".join(math.itertext()) for math in clause] for clause in clauses] == [["a=", "dk"], ["0<b"]]
    assert "<msqrt>" in formula and "<msub>" in formula


@pytest.mark.parametrize(
    "model",
    ["t5-flan", *(pytest.param(name, marks=pytest.mark.slow) for name in ("bundled", "llama", "bert"))],
)
def test_no_latex_is_left_in_any_screens_formula(show, model):
    for page in every_screen(show, model=model):
        assert not set(typeset(page.screen.formula)) & set("\\{}^_"), page.screen.formula
