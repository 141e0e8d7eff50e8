"""Set up and start, on any system: `python start.py` runs the app, and `python start.py test` the tests.

Everything is installed into `.venv`, once. Other arguments go to `transformer-explorer`.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

HOME = Path(__file__).resolve().parent
ENVIRONMENT = Path(os.environ.get("EXPLORER_VENV", HOME / ".venv"))
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS = {"test": "[test]", "train": "[train]", "evaluate": "[train]"}


def install(extra: str) -> None:
    """Does nothing, and so needs no network, when this version is already installed."""
    version = hashlib.sha256((HOME / "pyproject.toml").read_bytes()).hexdigest()[:12]
    stamp = ENVIRONMENT / f"installed-{version}{extra}"
    if stamp.exists():
        return
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install"]
    if subprocess.call([*pip, "torch==2.13.0"]) or subprocess.call([*pip, "--editable", f"{HOME}{extra}"]):
        sys.exit("The installation failed: see the messages above.")
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Transformer Explorer needs Python 3.11 or newer.")
    install(EXTRAS.get(arguments[0], "") if arguments else "")
    try:
        if arguments[:1] == ["test"]:
            return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=HOME)
        return subprocess.call([PYTHON, "-m", "explorer", *arguments])
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
