"""The Python that runs in the browser: Pyodide, NumPy, the lesson and its libraries, trimmed and compiled."""

import io
import json
import re
import subprocess
import tempfile
import zipfile
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from explorer.errors import Problem
from explorer.exports.site import downloads
from explorer.page.markup import templates

Files = dict[str, bytes]

PACKAGE = Path(__file__).parents[2]
PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm")
STDLIB, LOCK = "python_stdlib.zip", "pyodide-lock.json"
# Pure Python, or with a fallback in it. The site gets the very copies that the app runs on.
LIBRARIES = ("cachetools", "jinja2", "latex2mathml", "markupsafe", "segno", "typing_extensions")
STAND_INS = "explorer/hosts/browser/stand_ins/"

UNUSED_STDLIB = re.compile(
    r"(_pyrepl|_pyio|_pydatetime|bdb|configparser|cProfile|doctest|ftplib|http/(cookies|server)|imaplib|mailbox|modulefinder"
    r"|multiprocessing|optparse|pdb|pickletools|plistlib|poplib|profile|pstats|pydoc|smtplib|socketserver"
    r"|sqlite3|tarfile|trace|unittest|wave|wsgiref|xmlrpc|zoneinfo|logging/(config|handlers)|xml/dom)\b"
    r"|encodings/(cp(?!437)|mac_|iso|koi8|euc|gb|big5|shift)"
)
UNUSED_NUMPY = re.compile(
    r"numpy/(f2py|fft|polynomial|random|testing|_pyinstaller|core|conftest)\b|.*/(tests|_examples)/|.*(_tests|_simd)\."
)
UNUSED_EXPLORER = re.compile(
    r"explorer/(bundled/|training/|exports/site/|page/templates/|hosts/(cli/|notebook/|browser/scripts/))"
    r"|explorer/hosts/server/(?!__init__|invitation)|.*(__pycache__/|stand_ins/__init__|/\.)"
)


def runtime_files() -> tuple[Files, Files]:
    """Returns the files that start Pyodide, and those that its Python then imports."""
    pyodide = downloads.package("pyodide")
    with zipfile.ZipFile(io.BytesIO(pyodide[STDLIB])) as archive:
        names = (
            name for name in archive.namelist() if name.endswith(".py") and not UNUSED_STDLIB.match(name)
        )
        stdlib = {name: archive.read(name) for name in names}
    stdlib, packages = _compiled(pyodide, stdlib, _numpy() | _libraries() | explorer_files() | _templates())
    lock = json.dumps(json.loads(pyodide[LOCK]) | {"packages": {}}).encode()  # it fetches none of its own
    return {name: pyodide[name] for name in PYODIDE_FILES} | {STDLIB: _zipped(stdlib), LOCK: lock}, packages


def _numpy() -> Files:
    files = downloads.package("numpy").items()
    return {
        name: data for name, data in files if name.endswith((".py", ".so")) and not UNUSED_NUMPY.match(name)
    }


def _libraries() -> Files:
    paths = (path for name in LIBRARIES for path in metadata.files(name) or ())
    wanted = (path for path in paths if path.suffix in (".py", ".txt") or path.name == "METADATA")
    return {path.as_posix(): path.read_binary() for path in wanted if ".." not in path.parts}


def explorer_files() -> Files:
    """Returns the part of this package that the browser needs, with each stand-in at the top level."""
    paths = {
        path.relative_to(PACKAGE.parent).as_posix(): path for path in PACKAGE.rglob("*") if path.is_file()
    }
    return {
        name.removeprefix(STAND_INS): path.read_bytes()
        for name, path in paths.items()
        if not UNUSED_EXPLORER.match(name)
    }


def _templates() -> Files:
    """Returns each template as the Python module that Jinja would otherwise write at every visit."""
    with tempfile.TemporaryDirectory() as folder:
        templates("en").compile_templates(folder, zip=None, ignore_errors=False)
        return {f"templates/{path.name}": path.read_bytes() for path in Path(folder).iterdir()}


def _compiled(pyodide: Files, *groups: Files) -> list[Files]:
    """Returns each group of files with bytecode in place of its Python source."""
    with tempfile.TemporaryDirectory() as temporary, downloads.unpacked_node() as (node, _):
        runtime, sources = Path(temporary, "pyodide"), Path(temporary, "sources")
        _write(runtime, pyodide)
        for n, files in enumerate(groups):
            _write(sources / str(n), {name: data for name, data in files.items() if name.endswith(".py")})
        line = [node, Path(__file__).with_name("compile.mjs"), runtime, sources]
        done = subprocess.run(line, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise Problem("runtime_not_compiled", reason=done.stderr.strip()[-300:])
        return [_with_bytecode(files, sources / str(n)) for n, files in enumerate(groups)]


def _with_bytecode(files: Files, folder: Path) -> Files:
    bytecode = {f"{name}c": (folder / f"{name}c").read_bytes() for name in files if name.endswith(".py")}
    return bytecode | {name: data for name, data in files.items() if not name.endswith(".py")}


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _zipped(files: Files) -> bytes:
    """Returns a zip with no compression and no dates. Its bundle is compressed as a whole."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name])
    return buffer.getvalue()
