# -*- coding: utf-8 -*-
"""Set up and start, on any system: `python start.py` runs the app, and `python start.py test` the tests.

Everything is installed once, usually into `.venv`. Other arguments go to `transformer-explorer`.
Even Python 2 must parse this file to say that it is too old: hence the type comments, and no f-strings.
"""
# ruff: noqa: RUF005, UP009, UP036

import sys

if sys.version_info < (3, 11):  # the language files cannot be read yet
    sys.exit(
        "Transformer Explorer needs Python 3.11 or newer. Install it from python.org, then try again.\n"
        "Transformer ExplorerにはPython 3.11以上が必要です。python.orgから入手して、やり直してください。"
    )

import hashlib
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sysconfig
import tomllib
import venv
from pathlib import Path

HOME = Path(__file__).resolve().parent
LONGEST_ON_WINDOWS = 70  # characters in an environment's path: Windows allows 259, and torch adds up to 186


def usual_environment(project, on_windows):
    # type: (Path, bool) -> Path
    """`.venv` in the project, or a folder in the user's home where Windows could not install that deep."""
    inside = project / ".venv"
    is_too_deep = on_windows and len(str(inside)) > LONGEST_ON_WINDOWS
    if is_too_deep and not (inside / "installed.json").is_file():  # unless long paths have proved to work
        return Path.home() / ".transformer-explorer"
    return inside


USUAL_ENVIRONMENT = usual_environment(HOME, os.name == "nt")
ENVIRONMENT = Path(os.environ.get("EXPLORER_VENV") or USUAL_ENVIRONMENT).expanduser().resolve()
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
RECORD = ENVIRONMENT / "installed.json"  # what the last finished installation left, and where
VENV_PARTS = {"bin", "scripts", "include", "lib", "lib64", "share", "etc", ".gitignore", ".ds_store"}

TESTED_TORCH = "2.13.0"
EXTRAS = ["", "[japanese]", "[train]", "[test]"]  # each includes those before it
EXTRA_FOR = {
    "test": "[test]",
    "train": "[train]",
    "evaluate": "[train]",
    "measure": "[train]",
    "japanese": "[japanese]",
}

# Compiled packages work only under a Python of the kind that installed them.
THIS_KIND = sysconfig.get_config_var("EXT_SUFFIX") + platform.machine()
TELL_KIND = """
import platform, sys, sysconfig
assert sys.version_info >= (3, 11) and sys.prefix != sys.base_prefix
print(sysconfig.get_config_var("EXT_SUFFIX") + platform.machine())
"""

# A command's #! line cannot hold a path with a space, so it has the shell start Python instead.
FIRST_LINE_WITH_SPACE = re.compile(b"\\A#!(/.* .*/python[0-9.]*)\n")
THROUGH_THE_SHELL = b"""#!/bin/sh\n'''exec' "\\1" "$0" "$@"\n' '''\n"""

# What pip writes. Given a constraints file, it reports a missing version as a conflict.
NO_TORCH = re.compile(r"No matching distribution found for torch\b|Cannot install torch[=>]")
SAW_OTHER_VERSIONS = re.compile(r"from versions: \d")
NO_NETWORK = re.compile(
    r"Retrying \(|Could not fetch URL|HTTP error|incomplete-download"
    r"|(Connection|Proxy|SSL|Timeout|Protocol)Error"
)
PATH_TOO_LONG = re.compile(r"Long Path support|WinError 206|File name too long")
DISK_FULL = re.compile(r"Errno 28|No space left")


def say(key, **values):
    # type: (str, object) -> str
    """In both languages, since nothing here knows the reader's."""
    paths = [HOME / "explorer" / "locales" / lang / "setup.toml" for lang in ("en", "ja")]
    return "\n".join(read_toml(path)["start"][key].format(**values) for path in paths)


def tell(key, **values):
    # type: (str, object) -> None
    sys.stderr.write(say(key, **values) + "\n")


def read_toml(path):
    # type: (Path) -> dict
    return tomllib.loads(path.read_text(encoding="utf-8"))


def prepare(extra):
    # type: (str) -> None
    """Mends what it can without a network, and uses none when everything is already installed."""
    if not is_ours():
        sys.exit(say("not_an_environment", folder=ENVIRONMENT))
    try:
        record = json.loads(RECORD.read_bytes())
    except (OSError, ValueError):
        record = {}

    mend_link()
    kind = kind_of_python()
    # Without torch there is little to lose, and the user may have changed Python in order to get it.
    if kind is None or kind != record.get("kind", kind) or (kind != THIS_KIND and "torch" not in packages()):
        create(keep_packages=record.get("kind") == THIS_KIND)
        kind = THIS_KIND
    place = {"project": str(HOME), "environment": str(ENVIRONMENT)}
    if record and record["place"] != place:
        replace_path(PYTHON.parent.iterdir(), record["place"]["environment"], ENVIRONMENT)
        record["place"] = place
        RECORD.write_text(json.dumps(record))
    forget_broken_packages()

    version = hashlib.sha256((HOME / "pyproject.toml").read_bytes()).hexdigest()
    if (
        record.get("version") != version
        or EXTRAS.index(record["extra"]) < EXTRAS.index(extra)
        or not set(record["packages"]) <= set(packages())
    ):
        extra = max(extra, record.get("extra", ""), key=EXTRAS.index)
        install(extra)
        record = {
            "version": version,
            "extra": extra,
            "kind": kind,
            "place": place,
            "packages": list(packages()),
        }
        RECORD.write_text(json.dumps(record))


def is_ours():
    # type: () -> bool
    """Whether the folder is a virtual environment, the beginnings of one, or free."""
    if not ENVIRONMENT.exists() or (ENVIRONMENT / "pyvenv.cfg").is_file() or RECORD.is_file():
        return True
    if not ENVIRONMENT.is_dir() or not {path.name.lower() for path in ENVIRONMENT.iterdir()} <= VENV_PARTS:
        return False
    # /usr/local has a bin and a lib too.
    return ENVIRONMENT == USUAL_ENVIRONMENT or not any(path.is_file() for path in ENVIRONMENT.rglob("*"))


def kind_of_python():
    # type: () -> str | None
    """None if the environment's Python does not run."""
    try:
        return subprocess.check_output(
            [PYTHON, "-Ic", TELL_KIND], stderr=subprocess.DEVNULL, text=True
        ).strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def create(keep_packages):
    # type: (bool) -> None
    """Builds the environment on this Python. Only an old environment's Python and packages are deleted."""
    for interpreter in list(PYTHON.parent.glob("python*")):
        interpreter.unlink()
    if not keep_packages:
        RECORD.unlink(missing_ok=True)
        for folder in site_packages():
            shutil.rmtree(folder)
    # A copy of a Python that uv manages cannot find its own library.
    venv.create(ENVIRONMENT, symlinks=os.name != "nt")


def replace_path(files, old, new):
    # type: (object, str, Path) -> None
    """Installed commands are text files that hold a full path."""
    for path in files:
        if path.is_file() and not path.is_symlink():
            text = path.read_bytes()
            moved = text.replace(os.fsencode(old), os.fsencode(new))
            if moved != text and b"\0" not in text:
                path.write_bytes(FIRST_LINE_WITH_SPACE.sub(THROUGH_THE_SHELL, moved))


def mend_link():
    # type: () -> None
    """Points the environment's link to the project at where the project is now, in ASCII alone.

    pip writes the link in UTF-8. Before 3.12.4, Python reads it in the system's encoding, and dies of it.
    """
    home = str(HOME)
    line = home if home.isascii() else "import sys; sys.path.append(" + ascii(home) + ")"
    for link in in_site_packages("_*transformer_explorer.pth"):
        if link.read_bytes().strip() != line.encode():
            link.write_bytes(line.encode())


def site_packages():
    # type: () -> list[Path]
    return list(ENVIRONMENT.glob("Lib/site-packages")) + list(ENVIRONMENT.glob("lib/python*/site-packages"))


def in_site_packages(pattern):
    # type: (str) -> list[Path]
    return [path for folder in site_packages() for path in folder.glob(pattern)]


def packages():
    # type: () -> dict[str, str]
    """The installed version of each, by name."""
    return dict(path.stem.lower().partition("-")[::2] for path in in_site_packages("*.dist-info"))


def forget_broken_packages():
    # type: () -> None
    """pip takes a package for installed if its description is there, even where its files are not."""
    for description in in_site_packages("[!.]*.dist-info"):
        listing = description / "RECORD"  # written last
        text = listing.read_text(encoding="utf-8", errors="replace") if listing.is_file() else ""
        names = set(re.findall(r"^\w[^/,\n]*", text, re.MULTILINE)) - {"__pycache__"}
        if not names or not all((description.parent / name).exists() for name in names):
            shutil.rmtree(description)


def install(extra):
    # type: (str) -> None
    tell("installing", folder=ENVIRONMENT)
    has_pip = subprocess.run([PYTHON, "-m", "pip", "--version"], capture_output=True).returncode == 0
    if not has_pip:
        for remains in in_site_packages("pip-*.dist-info"):
            shutil.rmtree(remains)
        if subprocess.call([PYTHON, "-m", "ensurepip", "--default-pip"], stdout=subprocess.DEVNULL):
            sys.exit(say("no_pip", python=".".join(platform.python_version_tuple()[:2])))
    install_torch()
    errors = pip("--prefer-binary", "--editable", str(HOME) + extra)
    mend_link()
    if errors:
        sys.exit(explain(errors))


def install_torch():
    # type: () -> None
    """The tested version where it has a wheel, else the newest that has one."""
    dependencies = read_toml(HOME / "pyproject.toml")["project"]["dependencies"]
    any_version = next(line for line in dependencies if re.match(r"torch\b", line))
    if release(packages().get("torch", "")) >= release(any_version):
        return
    errors = pip("--only-binary=torch", "torch==" + TESTED_TORCH)
    if lacks_wheel(errors):
        tell("other_torch", tested=TESTED_TORCH)
        errors = pip("--only-binary=torch", any_version)
        if lacks_wheel(errors):
            this = ", ".join([platform.platform(), "Python " + platform.python_version()])
            sys.exit(say("no_torch", computer=this))
    if errors:
        sys.exit(explain(errors))


def release(version):
    # type: (str) -> list[int]
    return [int(number) for number in re.findall(r"\d+", version)[:2]]


def pip(*arguments):
    # type: (str) -> str
    """Runs `pip install`. Returns its complaints if it failed, and otherwise nothing."""
    line = [PYTHON, "-m", "pip", "install"] + list(arguments)
    complaints = []
    with subprocess.Popen(line, stdout=sys.stderr, stderr=subprocess.PIPE, errors="replace") as process:
        for complaint in process.stderr:
            sys.stderr.write(complaint)
            complaints.append(complaint)
    return "".join(complaints) + "\n" if process.returncode else ""


def finds_packages():
    # type: () -> bool
    """To pip, a filter's refusal looks like a package with no versions. So ask for one that runs anywhere."""
    line = [
        PYTHON,
        "-m",
        "pip",
        "install",
        "--dry-run",
        "--ignore-installed",
        "--no-deps",
        "--retries=1",
        "tqdm",
    ]
    return subprocess.run(line, capture_output=True).returncode == 0


def lacks_wheel(errors):
    # type: (str) -> bool
    if not NO_TORCH.search(errors):
        return False
    return bool(SAW_OTHER_VERSIONS.search(errors)) or finds_packages()


def explain(errors):
    # type: (str) -> str
    if DISK_FULL.search(errors):
        return say("disk_full", folder=ENVIRONMENT)
    if PATH_TOO_LONG.search(errors):
        return say("path_too_long", folder=ENVIRONMENT)
    return say(
        "offline" if NO_NETWORK.search(errors) or not finds_packages() else "failed", folder=ENVIRONMENT
    )


def main(arguments):
    # type: (list[str]) -> int
    try:
        prepare(EXTRA_FOR.get(arguments[0], "") if arguments else "")
    except OSError as error:
        sys.exit(say("cannot_write", folder=ENVIRONMENT, reason=error))
    except KeyboardInterrupt:
        tell("stopped")
        return 130
    # Ctrl-C reaches the program too, and `train` needs time to save: wait for it, rather than kill it.
    signal.signal(signal.SIGINT, lambda *_: None)
    if arguments == ["japanese"]:
        tell("japanese_ready")
        return 0
    if arguments[:1] == ["test"]:
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "2"] + arguments[1:], cwd=HOME)
    return subprocess.call([PYTHON, "-m", "explorer"] + arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
