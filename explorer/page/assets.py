"""The files that a browser loads: our scripts and styles, and the plotly package's own Plotly."""

import base64
import gzip
import hashlib
from functools import cache
from importlib import resources
from pathlib import Path

STATIC = Path(__file__).with_name("static")
# Later ones win.
STYLES = (
    "streamlit.css", "layout.css", "look.css", "flow.css", "motion.css", "phone.css", "learning.css",
    "lab.css", "file.css", "print.css",
)  # fmt: skip
PLOTLY = "plotly.min.js"


@cache
def text(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def style_sheet() -> str:
    return "\n".join(map(text, STYLES))


@cache
def scripts() -> dict[str, bytes]:
    ours = {path.name: path.read_bytes() for path in sorted(STATIC.glob("*.js"))}
    del ours["streamlit.js"], ours["compatibility.js"]  # these travel inside the page
    return ours | {PLOTLY: (resources.files("plotly") / "package_data" / PLOTLY).read_bytes()}


@cache
def gzipped(name: str) -> bytes:
    return gzip.compress(scripts()[name], compresslevel=5)


@cache
def version() -> str:
    """Part of each script's URL, so that browsers may keep it for ever."""
    return hashlib.sha256(b"".join(scripts().values())).hexdigest()[:12]


def script_urls() -> dict[str, object]:
    """Relative to the page, so that they hold under any sub-path."""
    return {
        "folder": f"explorer/scripts/{version()}/",
        "modules": [name for name in scripts() if name != PLOTLY and not name.startswith("file_")],
    }


def inlined_modules() -> dict[str, str]:
    """An import map that holds the modules themselves. Such a module has no folder, so imports go by name."""
    named = {
        name: code.replace(b'from "./', b'from "explorer/')
        for name, code in scripts().items()
        if name != PLOTLY
    }
    return {
        f"explorer/{name}": f"data:text/javascript;base64,{base64.b64encode(code).decode()}"
        for name, code in named.items()
    }
