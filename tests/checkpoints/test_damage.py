"""What is damaged is called so, and nothing else is."""

import gzip
import shutil

import pytest
from google.protobuf.runtime_version import VersionError

import explorer
from explorer.checkpoints import bundled_folders, files, record
from explorer.checkpoints.integrity import CHECKSUMS
from explorer.figures.base.style import Display
from explorer.hosts.server.engine import ServerEngine
from explorer.lesson.navigation.view import View
from explorer.page import content
from tests.conftest import refusal

OTHERS = [folder.name for folder in bundled_folders().values()]  # they lie inside the translator's folder


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(bundled_folders()["bundled-questions"], tmp_path / "copy")


@pytest.mark.parametrize("name", bundled_folders())
def test_each_bundled_model_lists_its_binary_files_and_opens(name):
    """After retraining, run `sha256sum model.safetensors *.spm > SHA256SUMS` in the model's folder."""
    folder = bundled_folders()[name]
    listed = {line.split()[1] for line in (folder / CHECKSUMS).read_text().splitlines()}
    assert listed == {"model.safetensors", *(path.name for path in folder.glob("*.spm"))}
    assert explorer.load(name).name == name


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("file", ["model.safetensors", "source.spm"])
def test_zeroed_bytes_are_found_whatever_git_did_to_line_ends(copy, file, line_end):
    for path in [copy / CHECKSUMS, *copy.glob("*.json")]:
        path.write_bytes(path.read_bytes().replace(b"\n", line_end))
    explorer.load(copy)
    with (copy / file).open("r+b") as damaged:
        damaged.seek(-20_000, 2)
        damaged.write(bytes(10_000))
    assert f"{file} in copy is damaged" in str(refusal(explorer.load, copy))


@pytest.mark.parametrize(
    ("error", "key"),
    [
        (ImportError("no module"), "broken_package"),
        (VersionError("gencode 7, runtime 6"), "broken_package"),
        (PermissionError(13, "Permission denied"), "cannot_open_file"),
        (ValueError(), "damaged_file"),
    ],
)
def test_only_a_file_s_own_fault_is_called_damage(error, key, tmp_path):
    (path := tmp_path / "whole").touch()

    def read():
        with files.reading(path):
            raise error

    assert refusal(read).key == key


@pytest.mark.parametrize("damage", [lambda data: data[:500], lambda _: b"", lambda _: gzip.compress(b"{}")])
def test_the_lesson_goes_on_without_a_damaged_training_record(tmp_path, damage):
    folder = shutil.copytree(bundled_folders()["bundled"], tmp_path / "copy", ignore=lambda *_: OTHERS)
    (folder / record.FILE).write_bytes(damage((folder / record.FILE).read_bytes()))
    engine = ServerEngine([str(folder)])
    for view in (View(), View.of(untrained=1)):
        page = content.compose(engine, view, "en", Display())
        assert page.screen and not page.changes and content.regions(page)["summary"]
    assert content.compose(engine, View.of(experiment="training"), "en", Display()).problem.key == "no_record"
