"""start.py, with the real venv and pip, on a stand-in project whose packages are empty wheels in a folder."""

import ast
import os
import re
import runpy
import shutil
import signal
import subprocess
import sys
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest

from tests import servers
from tests.conftest import ROOT
from tests.fake_hub import Refusal, fake_hub

pytestmark = pytest.mark.skipif(os.name == "nt", reason="these tests damage a POSIX environment")

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
TORCH = next(line for line in PROJECT["dependencies"] if line.startswith("torch"))
PYPROJECT = f"""
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
[project]
name = "app"
version = "1"
dependencies = ["{TORCH}"]
"""
BACKEND = """
import os, shutil
def build_editable(folder, *_, **__):
    return os.path.basename(shutil.copy("app-1-py3-none-any.whl", folder))
"""
PROGRAM = """
import sys, time, torch
if "train" in sys.argv:
    try:
        print("training", flush=True)
        time.sleep(60)
    except KeyboardInterrupt:
        time.sleep(0.6)
        print("saved")
else:
    print("torch", torch.version, "from", __file__)
"""


def wheel(folder, name, version, files=None, tag="py3-none-any", metadata=""):
    description = f"{name}-{version}.dist-info"
    files = (files or {f"{name}/__init__.py": f"version = {version!r}"}) | {
        f"{description}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}",
        f"{description}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    files[f"{description}/RECORD"] = "".join(f"{path},,\n" for path in files)
    with zipfile.ZipFile(folder / f"{name}-{version}-{tag}.whl", "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)


class Laptop:
    def __init__(self, folder, name="project"):
        self.home, self.wheels = folder / name, folder / "wheels"
        self.environment = {key: value for key, value in os.environ.items() if not key.startswith("PIP_")} | {
            "EXPLORER_VENV": "",
            "PYTHONPATH": "",
            "PYTHONUTF8": "1",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PIP_NO_CACHE_DIR": "1",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(self.wheels),
            "PIP_RETRIES": "0",
        }

    @property
    def venv(self):
        return self.home / ".venv"

    def offer(self, *torch_versions):
        shutil.rmtree(self.wheels, ignore_errors=True)
        self.wheels.mkdir()
        wheel(self.wheels, "tqdm", "1")
        wheel(self.wheels, "torch", "2.13.0", tag="cp311-cp311-another_platform")
        for version in torch_versions:
            wheel(self.wheels, "torch", version)

    def unpack(self):
        shutil.copytree(ROOT / "explorer" / "locales", self.home / "explorer" / "locales", dirs_exist_ok=True)
        shutil.copy(ROOT / "start.py", self.home)
        texts = {"pyproject.toml": PYPROJECT, "backend.py": BACKEND, "explorer/__main__.py": PROGRAM}
        for path, text in (texts | {"pytest.py": "import sys; print(*sys.argv[1:])"}).items():
            (self.home / path).write_text(text)
        extras = (
            f"Requires-Dist: {TORCH}\nProvides-Extra: japanese\nProvides-Extra: train\nProvides-Extra: test\n"
        )
        wheel(
            self.home,
            "app",
            "1",
            {"_editable_impl_transformer_explorer.pth": str(self.home)},
            metadata=extras,
        )
        return self

    def line(self, *arguments):
        return [sys.executable, self.home / "start.py", *arguments]

    def start(self, *arguments, **environment):
        result = subprocess.run(
            self.line(*arguments),
            cwd=self.home.parent,
            env=self.environment | environment,
            capture_output=True,
            encoding="utf-8",
        )
        assert "Traceback" not in result.stderr
        return result

    def runs(self, version):
        return f"torch {version} from {self.home / 'explorer' / '__main__.py'}\n"

    def remove(self, pattern):
        for path in list(self.venv.glob(f"lib/*/site-packages/{pattern}")):
            shutil.rmtree(path)


@pytest.fixture(scope="module")
def first_start(tmp_path_factory):
    laptop = Laptop(tmp_path_factory.mktemp("first")).unpack()
    laptop.offer("2.11.0", "2.13.0", "2.16.0")
    laptop.result = laptop.start("test", "--all")
    return laptop


@pytest.fixture
def laptop(first_start, tmp_path):
    """An installed project that has been copied elsewhere, on a laptop that is now offline."""
    shutil.copytree(first_start.home, tmp_path / "my class", symlinks=True)
    return Laptop(tmp_path, "my class").unpack()


def test_the_first_start_takes_the_tested_torch_and_links_its_python(first_start):
    assert first_start.result.returncode == 0 and first_start.result.stdout == "-n 2 --all\n"
    assert (first_start.venv / "bin" / "python").is_symlink()
    again = first_start.start(PIP_FIND_LINKS="")  # a smaller extra, offline
    assert (again.stdout, again.stderr) == (first_start.runs("2.13.0"), "")


@pytest.mark.slow
@pytest.mark.parametrize("constraint", ["", "torch<3"])  # a constraint changes pip's words
def test_without_a_wheel_of_the_tested_torch_it_takes_the_newest(laptop, tmp_path, constraint):
    laptop.remove("torch*")
    laptop.offer("2.11.0", "2.12.1")
    (tmp_path / "constraints.txt").write_text(constraint)
    result = laptop.start(PIP_CONSTRAINT=str(tmp_path / "constraints.txt"))
    assert result.stdout == laptop.runs("2.12.1") and "not offered for this computer" in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("versions", [["2.2.2"], []])
def test_the_platforms_with_no_torch_are_named(laptop, versions):
    laptop.remove("torch*")
    laptop.offer(*versions)
    result = laptop.start()
    assert result.returncode == 1 and "Intel Macs" in result.stderr and "Intel搭載のMac" in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("filtered", [False, True])
def test_being_offline_is_not_mistaken_for_having_no_wheel(laptop, tmp_path, filtered):
    laptop.remove("torch*")
    with fake_hub({}, tmp_path) as school_filter:
        school_filter.refusal = Refusal(403, {})
        port = school_filter.server_port if filtered else servers.free_port()
        result = laptop.start(
            PIP_NO_INDEX="0", PIP_INDEX_URL=f"http://127.0.0.1:{port}", NO_PROXY="127.0.0.1"
        )
    assert result.returncode == 1 and "offline, or a filter" in result.stderr
    assert "offered for this computer" not in result.stderr


def test_a_moved_project_runs_its_own_code_offline(laptop):
    assert laptop.start().stdout == laptop.runs("2.13.0")
    assert str(laptop.venv) in subprocess.check_output([laptop.venv / "bin" / "pip", "--version"], text=True)


NOT_UTF8 = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0"}  # as under code page 932, UTF-8 bytes are an error


@pytest.mark.slow
def test_a_japanese_folder_works_in_any_encoding_and_an_unreadable_link_is_mended(first_start, tmp_path):
    laptop = Laptop(tmp_path, "デスクトップ")
    shutil.copytree(first_start.home, laptop.home, symlinks=True)
    laptop.unpack().offer("2.13.0")
    laptop.remove("app-*")  # so that pip writes the link again
    assert laptop.start(**NOT_UTF8).stdout == laptop.runs("2.13.0")

    [link] = laptop.venv.glob("lib/*/site-packages/_editable*.pth")
    link.write_text(str(laptop.home), encoding="utf-8")
    assert laptop.start(PIP_FIND_LINKS="", **NOT_UTF8).stdout == laptop.runs("2.13.0")

    laptop.home = laptop.home.rename(tmp_path / "授業")
    assert laptop.start(PIP_FIND_LINKS="", **NOT_UTF8).stdout == laptop.runs("2.13.0")


def test_on_windows_a_deep_project_gets_a_short_environment(tmp_path):
    usual_environment = runpy.run_path(str(ROOT / "start.py"))["usual_environment"]
    shallow, deep = Path("/class"), tmp_path / ("transformer-explorer-main" * 3)
    assert usual_environment(shallow, on_windows=True) == shallow / ".venv"
    assert usual_environment(deep, on_windows=False) == deep / ".venv"
    assert usual_environment(deep, on_windows=True).parent == Path.home()
    (deep / ".venv").mkdir(parents=True)
    (deep / ".venv" / "installed.json").write_text("{}")
    assert usual_environment(deep, on_windows=True) == deep / ".venv"


@pytest.mark.slow
def test_a_path_that_is_too_long_is_named(laptop):
    laptop.remove("torch*")
    laptop.offer()
    wheel(laptop.wheels, "torch", "2.13.0", {f"torch/{'x' * 300}.txt": ""})
    assert "is too long for this system" in laptop.start().stderr


@pytest.mark.slow
def test_an_extra_is_kept_when_the_project_changes(laptop):
    assert "Japanese BERT" in laptop.start("japanese").stderr
    (laptop.home / "pyproject.toml").write_text(PYPROJECT + "# newer")
    assert laptop.start().stdout == laptop.runs("2.13.0")
    assert '"extra": "[test]"' in (laptop.venv / "installed.json").read_text()


@pytest.mark.slow
def test_an_upgrade_installs_a_new_dependency_and_points_the_command_at_its_new_module(laptop):
    laptop.offer()
    wheel(laptop.wheels, "added", "1", {"added.py": "def main(): print('new')"})
    files = {
        "_editable_impl_transformer_explorer.pth": str(laptop.home),
        "app-1.dist-info/entry_points.txt": "[console_scripts]\ntransformer-explorer = added:main",
    }
    wheel(laptop.home, "app", "1", files, metadata="Requires-Dist: added\nProvides-Extra: test\n")
    (laptop.home / "pyproject.toml").write_text(PYPROJECT + "# newer")
    (command := laptop.venv / "bin" / "transformer-explorer").write_text("the old command")
    assert laptop.start().returncode == 0 and subprocess.check_output([command]) == b"new\n"


def test_a_lost_python_is_replaced_offline(laptop, tmp_path):
    for python in list((laptop.venv / "bin").glob("python*")):
        python.unlink()
        python.symlink_to(tmp_path / "uninstalled")
    assert laptop.start().stdout == laptop.runs("2.13.0")


@pytest.mark.slow
def test_a_package_that_lost_its_files_is_installed_again(laptop):
    laptop.remove("torch")
    laptop.offer("2.13.0")
    assert laptop.start().stdout == laptop.runs("2.13.0")


@pytest.mark.slow
def test_debian_gets_its_remedy_and_works_once_it_is_applied(tmp_path):
    laptop = Laptop(tmp_path).unpack()
    laptop.offer("2.13.0")
    venv.create(laptop.venv)  # what a failed attempt leaves
    (tmp_path / "debian").mkdir()
    (tmp_path / "debian" / "ensurepip.py").write_text("raise SystemExit('No module named ensurepip')")
    result = laptop.start(PYTHONPATH=str(tmp_path / "debian"))
    assert result.returncode == 1 and f"apt install python3.{sys.version_info.minor}-venv" in result.stderr
    assert laptop.start().stdout == laptop.runs("2.13.0")


@pytest.mark.parametrize("file", ["notes.txt", "bin/python"])
def test_a_folder_that_is_no_environment_is_left_alone(tmp_path, file):
    mine = tmp_path / "mine" / file
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    before = set((tmp_path / "mine").rglob("*"))
    assert "left as it is" in Laptop(tmp_path).unpack().start(EXPLORER_VENV="mine").stderr
    assert set((tmp_path / "mine").rglob("*")) == before and mine.read_text() == "mine"


def test_ctrl_c_leaves_the_program_time_to_save(laptop):
    options = {"env": laptop.environment, "cwd": laptop.home, "text": True, "start_new_session": True}
    with subprocess.Popen(laptop.line("train"), stdout=subprocess.PIPE, **options) as process:
        assert process.stdout.readline() == "training\n"
        os.killpg(process.pid, signal.SIGINT)
        assert process.stdout.read() == "saved\n"


def test_an_old_python_gets_as_far_as_the_version_message():
    source = (ROOT / "start.py").read_text(encoding="utf-8")
    nodes = list(ast.walk(ast.parse(source, feature_version=(3, 4))))
    assert not any(isinstance(node, ast.JoinedStr) or getattr(node, "returns", None) for node in nodes)
    assert re.findall(r"^import (\w+)", source.partition("sys.exit(")[0], re.MULTILINE) == ["sys"]
    as_old = "import runpy, sys; sys.version_info = (3, 10, 0); runpy.run_path('start.py')"
    assert (
        b"3.11 or newer"
        in subprocess.run([sys.executable, "-c", as_old], cwd=ROOT, capture_output=True).stderr
    )
