"""The lab where nothing can be trained: it replays stored runs, and offers no others."""

from dataclasses import replace
from functools import cache
from itertools import islice
from urllib.parse import urlencode

import numpy as np
import pytest

from explorer.errors import Problem
from explorer.exports import saving
from explorer.exports.site.lab_runs import lab_files
from explorer.figures.base.style import Display
from explorer.inference.engine import Engine
from explorer.inference.lab.plan import MEASURED_EVERY, UPDATES, Plan
from explorer.inference.lab.snapshot import TrainingStatus
from explorer.inference.lab.stored import StoredRun, read_run, run_file
from explorer.lesson.lab.trials import ONE_UPDATE, PREPARED_PLANS, TRIALS
from explorer.lesson.navigation.view import View
from explorer.page import content
from explorer.tasks.toys import REVERSE
from explorer.training.lab.learning import learning
from tests.odd_text import odd_texts, reading_of


class Replaying(Engine):
    has_gradients = False

    def __init__(self, file_of):
        super().__init__()
        self.stored = cache(lambda plan: read_run(plan, file_of(plan)))

    def training(self, plan, updates):
        assert plan in PREPARED_PLANS
        return self.stored(plan).status

    def zipped(self, snapshot):
        return self.stored(snapshot.plan).zipped

    def page(self, query, lang="en"):
        page = content.compose(self, View.from_query(query), lang, Display())
        assert page.problem is None and content.regions(page)
        return page


@pytest.fixture(scope="module")
def idle():
    """Its runs never learn, which is quick."""

    def file_of(plan):
        start = next(learning(plan))
        snapshots = tuple(replace(start, step=step) for step in range(0, UPDATES + 1, MEASURED_EVERY))
        return run_file(StoredRun(TrainingStatus(snapshots), b"zip"))

    return Replaying(file_of)


def test_a_stored_run_is_read_back_exactly():
    plan = Plan(REVERSE, width=8)
    status = TrainingStatus(tuple(islice(learning(plan), 3)), failure=Problem("run_diverged", step=31))
    back, zipped = read_run(plan, run_file(StoredRun(status, b"zip")))
    assert (zipped, str(back.failure)) == (b"zip", str(status.failure))
    for ours, theirs in zip(back.snapshots, status.snapshots, strict=True):
        assert (ours.step, ours.loss, ours.accuracy) == (theirs.step, theirs.loss, theirs.accuracy)
        np.testing.assert_equal(ours.weights, theirs.weights)
    for text in ["３１４，１ ５9", *odd_texts(100)]:
        assert reading_of(ours.tokenizer, text) == reading_of(theirs.tokenizer, text)


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_every_link_that_is_offered_leads_to_a_stored_run(idle, lang):
    for link in (one for links in idle.page("lab=reverse").lab.contents.values() for one in links):
        if "lab=" in link.go:
            page = idle.page(f"{link.go}&guess=1&updates={UPDATES}&attempt=２７１８", lang)
            assert not page.notices and not page.screen.controls
            assert "start.py" in content.regions(page)["words"]
            assert page.lab.outputs[0].text == "２７１８" and saving.make_file(page, "model1")[1] == b"zip"
    lesson = idle.page(urlencode(page.view.following(page.lab.walks[1].go).parameters()), lang)
    assert lesson.scene.run.source_tokens[:4] == list("2718")


def test_next_passes_over_the_question_that_needs_gradients(idle):
    progress = idle.page(f"lab=reverse&trial=depth&guess=1&updates={UPDATES}").lab.progress
    assert ONE_UPDATE not in progress.next and "bundled-tiny" in progress.next


@pytest.mark.parametrize(
    "query",
    [
        "lab=dates",
        "lab=reverse&second=2_1_8_0",
        "lab=reverse&trial=update",
        "lab=reverse&trial=depth&depth=3",
    ],
)
def test_a_link_to_another_run_says_where_to_find_it(idle, query):
    assert [notice.key for notice in idle.page(f"{query}&guess=1").notices] == ["not_stored"]


@pytest.mark.slow
def test_the_exported_runs_bear_out_each_usual_answer():
    files = lab_files()
    engine = Replaying(lambda plan: files[f"{plan.model_name}.npz"])
    for name in TRIALS.keys() - {ONE_UPDATE}:
        page = engine.page(f"lab=reverse&trial={name}&guess=1&updates={UPDATES}")
        assert page.screen.text == page.say(f"lab.trial.{name}.text")
