"""The site's export, as far as it needs no browser and no download."""

import ast
import base64
import gzip
import hashlib
import json
import re
import sys

import orjson
import pytest

from explorer.errors import Problem
from explorer.exports.site import downloads, folder, runtime
from explorer.exports.site.tour import tour_file
from explorer.hosts.browser.engine import SiteEngine
from explorer.hosts.browser.stand_ins import orjson as plain_orjson
from explorer.hosts.cli import main
from explorer.inference.registry import ModelRegistry

FIRST = {"index.html": b"1", "service-worker.js": b"1", "page/1/main.js": b"1", "data/model": b"same"}
SECOND = {"index.html": b"2", "service-worker.js": b"2", "page/2/main.js": b"2", "data/model": b"same"}


def contents(out):
    files = (path for path in out.rglob("*") if path.is_file() and path.name != folder.LISTING)
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in files}


def test_a_new_version_replaces_only_the_old_ones_files(tmp_path):
    folder.write_site(tmp_path, FIRST)
    (tmp_path / "CNAME").write_bytes(b"mine")
    (tmp_path / "data" / "notes.txt").write_bytes(b"mine")
    folder.write_site(tmp_path, SECOND)
    assert contents(tmp_path) == SECOND | {"CNAME": b"mine", "data/notes.txt": b"mine"}
    assert not (tmp_path / "page" / "1").exists()


def test_nothing_outside_the_folder_is_removed(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    folder.write_site(tmp_path / "site", FIRST)
    (tmp_path / "site" / folder.LISTING).write_text(json.dumps([*FIRST, "../thesis.txt"]))
    folder.write_site(tmp_path / "site", SECOND)
    assert (tmp_path / "thesis.txt").exists()


@pytest.mark.parametrize("failing", ["main.js", "index.html"])
@pytest.mark.parametrize("before", [{}, FIRST], ids=["new", "update"])
def test_a_full_disk_leaves_what_was_there(tmp_path, monkeypatch, before, failing):
    out, write = tmp_path / "site", folder.write_whole
    if before:
        folder.write_site(out, before)

    def until_full(path, data):
        if path.name == failing and data == b"2":
            raise OSError(28, "No space left on device")
        write(path, data)

    monkeypatch.setattr(folder, "write_whole", until_full)
    with pytest.raises(OSError, match="No space"):
        folder.write_site(out, SECOND)
    assert contents(out) == before and out.exists() == bool(before)


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        (["--kind", "site", "--out", "."], "other than an exported site"),
        (["--kind", "site", "--out", "index.html"], "other than an exported site"),
        (["--kind", "site", "--out", "new", "--model", "gpt2"], "Leave out --model"),
        (["--kind", "site", "--out", "new", "猫 " * 2000], "limit"),
        (["--kind", "site", "--out", "new", *"abcdefghijk"], "up to 10 examples"),
        (["--out", "new"], "Give the text"),
    ],
)
def test_a_mistake_is_refused_before_any_work(tmp_path, monkeypatch, arguments, line):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "index.html").write_bytes(b"mine")
    with pytest.raises(SystemExit, match=line):
        main(["export", *arguments])
    assert contents(tmp_path) == {"index.html": b"mine"}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "cache_folder", lambda: tmp_path)
    return tmp_path


def test_without_a_network_one_line_says_so(cache, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(cache))
    with pytest.raises(Problem, match=r"pip could not download\. Connect to the internet"):
        downloads.package("numpy")
    assert list(cache.iterdir()) == []


def test_only_the_pinned_archive_is_used_and_a_damaged_one_is_fetched_again(cache, monkeypatch):
    offered = [b"changed", b"pinned", b"pinned"]
    pin = {"request": ["it==1"], "sha256": [hashlib.sha256(b"pinned").hexdigest()]}
    monkeypatch.setattr(downloads, "PINS", {"it": pin})
    monkeypatch.setattr(downloads, "_download", lambda _, into: (into / "it").write_bytes(offered.pop(0)))
    with pytest.raises(Problem, match="was not used"):
        downloads.fetch_all()
    downloads.fetch_all()
    downloads.fetch_all()
    assert len(offered) == 1
    next(cache.iterdir()).write_bytes(b"damaged")
    downloads.fetch_all()
    assert list(contents(cache).values()) == [b"pinned"]


def test_the_teachers_texts_become_the_examples_and_open_the_tour():
    texts = [["犬が<b>走る</b>。"], ["It rains."]]
    tour = json.loads(tour_file(SiteEngine(ModelRegistry.bundled(), {"translate": texts}), "en", "narrow"))
    form = tour["pool"][tour["stops"][0]["regions"]["input"]]
    assert ">犬が&lt;b&gt;走る&lt;/b&gt;。</textarea>" in form and "It rains." in form and "猫" not in form
    assert 10 < len(tour["stops"]) <= 16


def test_a_lesson_file_links_to_the_teachers_site(tmp_path):
    out, address = tmp_path / "lesson.html", "https://example.org/ai/?lang=ja&tour=full"
    main(["export", "abc", "--model=bundled-tiny", "--kind=lesson", f"--site={address}", f"--out={out}"])
    packed = re.search(r'id="lesson">([^<]+)', out.read_text(encoding="utf-8"))[1]
    shown = "".join(json.loads(gzip.decompress(base64.b64decode(packed)))["pool"])
    assert f'href="{address.replace("&", "&amp;")}"' in shown and "start.py" not in shown


def test_the_lesson_imports_nothing_that_the_site_leaves_out():
    """A module that the browser never loads is listed here; any other import must be in the site."""
    never_loaded = ("explorer/__main__.py", "explorer/checkpoints/hub.py", "explorer/inference/gradients.py")
    at_hand = {*sys.stdlib_module_names, *runtime.LIBRARIES, "explorer", "jaxtyping", "numpy", "orjson"}
    left_out = (runtime.UNUSED_STDLIB, runtime.UNUSED_NUMPY, runtime.UNUSED_EXPLORER)
    wrong = []
    for name, source in runtime.explorer_files().items():
        if name.endswith(".py") and name not in never_loaded:
            modules = [f"numpy.{part}" for part in re.findall(r"\bnp\.(\w+)\.", source.decode())]
            for node in ast.parse(source).body:
                modules += [one.name for one in node.names] if isinstance(node, ast.Import) else []
                modules += [node.module] if isinstance(node, ast.ImportFrom) else []
            paths = (module.replace(".", "/") + "/" for module in modules)
            wrong += [
                (name, path)
                for path in paths
                if path.split("/")[0] not in at_hand or any(one.match(path) for one in left_out)
            ]
    assert wrong == []


def test_the_browsers_json_equals_the_servers():
    value = {"text": '猫 "</s>"\n', "cells": [[0.25, float("nan"), -float("inf")], (1, None, True)]}
    assert plain_orjson.dumps(value) == orjson.dumps(value)
