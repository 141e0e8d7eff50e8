"""The licences of everything in the site, as one text."""

import json
from importlib import metadata
from pathlib import Path

from explorer.checkpoints import bundled_folders
from explorer.exports.site import downloads
from explorer.exports.site.runtime import LIBRARIES

TEXTS = Path(__file__).with_name("licence_texts")  # Pyodide's package holds none
PYODIDE = """\
Pyodide {version} is under the Mozilla Public License 2.0, which follows. Its source is at {homepage}.
Its WebAssembly also holds Emscripten's system libraries and the C libraries that Python uses, each under
a permissive licence that comes with that source.

"""


def licences() -> bytes:
    """Returns each part's name and licence, and each model's card, which credits its data."""
    pyodide = json.loads(downloads.package("pyodide")["package.json"])
    parts = {
        "Transformer Explorer": _installed("transformer-explorer"),
        "Pyodide": PYODIDE.format(**pyodide) + _read(TEXTS / "pyodide.txt"),
        "Python (compiled to bytecode, without its unused modules)": _read(TEXTS / "python.txt"),
        "NumPy (likewise)": _downloaded("numpy"),
        "plotly.js": _downloaded("plotly"),
        **{name: _installed(name) for name in LIBRARIES},
        **{f"The model {name}": _read(folder / "README.md") for name, folder in bundled_folders().items()},
    }
    text = "\n\n".join(f"{'=' * 78}\n{name}\n{'=' * 78}\n\n{licence}" for name, licence in parts.items())
    return text.encode("utf-8-sig")  # a host may not name the encoding


def _installed(name: str) -> str:
    paths = (path for path in metadata.files(name) or () if _is_licence(path.as_posix()))
    return "\n".join(path.read_text() for path in paths)


def _downloaded(name: str) -> str:
    return "\n".join(data.decode() for path, data in downloads.package(name).items() if _is_licence(path))


def _is_licence(path: str) -> bool:
    return any(word in path.rpartition("/")[2] for word in ("LICENSE", "COPYING"))


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
