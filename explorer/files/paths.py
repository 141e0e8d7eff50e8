"""Where the bundled files are: at the top of a clone, or inside the package in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
HOME = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
PRETRAINED = HOME / "pretrained"
APP = HOME / "app.py"
