"""What the person who started the server chose. It is the same for every visitor."""

import argparse
import gc
import os
import threading
from dataclasses import dataclass
from functools import cache

import torch

from explorer.ui.shelf import Shelf

_first_visitors = threading.Lock()


@dataclass(frozen=True)
class Server:
    shelf: Shelf
    address: str | None  # where the room can reach it


def server_for(arguments: tuple[str, ...]) -> Server:
    """`arguments` are what follows `streamlit run app.py --`."""
    with _first_visitors:
        return _server_for(arguments)


@cache
def _server_for(arguments: tuple[str, ...]) -> Server:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--model", action="append", default=[])
    parser.add_argument("--address")
    given, _ = parser.parse_known_args(arguments)
    torch.set_num_threads(max(1, (os.cpu_count() or 1) // 2))  # the other half draws pages
    gc.freeze()  # or every full collection would walk through all of torch
    return Server(Shelf(given.model), given.address)
