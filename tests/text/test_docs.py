"""The manual's links lead somewhere, and the code tour names what exists."""

import re

import pytest

from tests.conftest import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("pretrained/**/*.md")])
TOUR = (ROOT / "docs" / "code-tour.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_to_a_file_leads_to_one(page):
    targets = re.findall(r"\]\((?!https?:)([^)#?]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_file_that_the_tour_names_exists():
    paths = [path.as_posix() for folder in ("explorer", "tests") for path in (ROOT / folder).rglob("*.*")]
    named = set(re.findall(r"`([a-z_/]+\.(?:py|js|toml))`", TOUR))
    assert len(named) > 60
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in paths)] == []


def test_the_tours_example_runs():
    (code,) = re.findall(r"```python\n(.*?)```", TOUR, re.DOTALL)
    exec(code, names := {})
    assert names["trace"].encoder.layers[0].ffn.hidden[0, 569] == 25
