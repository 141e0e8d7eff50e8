import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
import torch
from huggingface_hub import constants
from hypothesis import HealthCheck, Phase, settings

import explorer
from explorer.errors import Problem
from tests import tiers

ROOT = Path(__file__).parent.parent
SENTENCE = "私は猫が好きです。"
TINY = ("marian-separate", "t5", "t5-flan")  # offered on the page beside the bundled model

torch.set_num_threads(1)  # the tensors are small, and servers and a browser need the other cores
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.explicit, Phase.generate],  # shrinking a failure would take minutes
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the slow tests, and every sweep in full")


def pytest_configure(config):
    tiers.is_all = config.getoption("all")


def pytest_collection_modifyitems(config, items):
    slow = [] if tiers.is_all else list(filter(is_slow, items))
    config.hook.pytest_deselected(items=slow)
    items[:] = [item for item in items if item not in slow]


def pytest_terminal_summary(terminalreporter):
    if not tiers.is_all:
        terminalreporter.line("This was the quick tier. Add --all for browsers, downloads and whole sweeps.")


def is_slow(item):
    in_a_browser = not {"browser", "walker"}.isdisjoint(item.fixturenames)
    return item.get_closest_marker("slow") or (in_a_browser and not item.get_closest_marker("quick"))


@pytest.fixture(scope="session", autouse=True)
def no_hub_in_the_quick_tier(tmp_path_factory):
    """The quick tier can neither download a model nor find one that was downloaded before."""
    with pytest.MonkeyPatch.context() as patch:
        if not tiers.is_all:
            for name, value in {
                "HF_HUB_OFFLINE": 1,
                "HF_HUB_CACHE": str(tmp_path_factory.mktemp("hub")),
            }.items():
                patch.setattr(constants, name, value)
                patch.setenv(name, str(value))
        yield


def unavailable(reason):
    """A user may lack a browser or a network; CI may not."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def command(*arguments, stdin=b"", **environment):
    line = [sys.executable, "-m", "explorer", *map(str, arguments)]
    return subprocess.run(
        line, input=stdin, capture_output=True, cwd=ROOT, env=os.environ | environment, timeout=300
    )


def refusal(function, *arguments, **keywords):
    with pytest.raises(Problem) as caught:
        function(*arguments, **keywords)
    assert "\n" not in caught.value.message("ja") + str(caught.value)
    return caught.value


@cache
def from_hub(name):
    """The downloaded model. Without `--all`, the test that asks for it is skipped."""
    if not tiers.is_all:
        pytest.skip("needs a download, so it runs only with --all")
    try:
        return explorer.load(name)
    except Problem as problem:
        unavailable(f"needs the Hugging Face hub: {problem}")


@pytest.fixture(scope="session")
def bundled():
    return explorer.load()


@pytest.fixture(scope="session")
def cats(bundled):
    return explorer.run(bundled, SENTENCE)


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    from tests import tiny

    home = tmp_path_factory.mktemp("tiny")
    return cache(lambda name: tiny.build(name, home / name))


@pytest.fixture(scope="session")
def long_folder(tmp_path_factory, bundled):
    """The bundled translator with a limit of 256 tokens, for long texts. The page calls it `long`."""
    folder = tmp_path_factory.mktemp("models") / "long"
    folder.mkdir()
    for path in filter(Path.is_file, bundled.folder.iterdir()):
        if path.suffix in (".json", ".spm", ".safetensors", ".gz"):
            shutil.copy(path, folder)
    settings = folder / "tokenizer_config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"model_max_length": 256}))
    return folder


@pytest.fixture(scope="session")
def engine(tiny_folder, long_folder):
    """It offers tiny models beside the bundled ones, and they stand in for the downloaded ones."""
    from explorer.hosts.server.engine import ServerEngine
    from explorer.tasks import CHAT, QUESTION

    folders = [tiny_folder(name) for name in (*TINY, "gpt2", "llama", "bert", "llama-chat")]
    engine = ServerEngine(list(map(str, [*folders, long_folder])))
    models = engine.models
    models.entries[QUESTION.default_model] = models.entries["t5-flan"]
    models.entries[CHAT.default_model] = models.entries["llama-chat"]
    return engine


@pytest.fixture(scope="session")
def show(engine):
    """The page for a URL's parameters, without a browser."""

    from explorer.figures.base.style import Display
    from explorer.lesson.navigation.view import View
    from explorer.page import content

    def show(lang="en", narrow=False, **parameters):
        view = View.read({"model": "bundled"} | {name: str(value) for name, value in parameters.items()})
        page = content.compose(engine, view, lang, Display(narrow))
        assert page.problem is None or page.problem.key != "unexpected"
        assert "steps" in content.regions(page)
        return page

    return show


@pytest.fixture(scope="session", params=["bundled", "marian-opus", "t5", "t5-flan"])
def each_family(request, bundled, tiny_folder):
    return bundled if request.param == "bundled" else explorer.load(tiny_folder(request.param))
