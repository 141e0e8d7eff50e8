import json
import shutil
import tarfile
from pathlib import Path

import pytest


def unpacked(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp(release)
    with tarfile.open(Path(__file__).with_name(f"{release}.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    """Files written by the release: pairs, a tiny model, an unfinished run, traces and recorded results."""
    return unpacked("release-1", tmp_path_factory)


@pytest.fixture(scope="session")
def recorded(stored):
    return json.loads((stored / "recorded.json").read_text(encoding="utf-8"))


@pytest.fixture
def workplace(stored, tmp_path, monkeypatch):
    """A copy to run commands in."""
    monkeypatch.chdir(shutil.copytree(stored, tmp_path / "copy"))
