"""Names for the marks of a drawing. A token or a vector has the same key on every screen."""

from typing import Literal

Row = Literal["source", "read", "written"]  # the encoder's input, the decoder's input, and the output
TYPED_TEXT = "text/source"


def token_key(row: Row, position: int) -> str:
    return f"token/{row}/{position}"


def token_keys(row: Row, count: int) -> list[str]:
    return [token_key(row, position) for position in range(count)]


def tensor_key(path: str, *indices: int) -> str:
    """Return the key of a part of an array. `path` is the array's name in a saved trace."""
    return "/".join(["tensor", path, *map(str, indices)])
