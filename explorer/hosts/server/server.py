"""The models that a server offers. They are the same for every visitor."""

import gc
import os
import threading
from dataclasses import dataclass
from functools import cache

import torch

from explorer.checkpoints import Budget
from explorer.hosts.server.registry import Shelf
from explorer.hosts.server.settings import Settings

_first_visitors = threading.Lock()


@dataclass(frozen=True)
class Server:
    shelf: Shelf
    address: str | None  # with one, the page offers Join


def server_for(settings: Settings) -> Server:
    with _first_visitors:
        return _server_for(settings)


@cache
def _server_for(settings: Settings) -> Server:
    torch.set_num_threads(max(1, (os.cpu_count() or 1) // 2))  # the other half draws pages
    gc.freeze()  # or every full collection would walk through all of torch
    shelf = Shelf(list(settings.models), Budget(settings.memory), downloads=not settings.is_shared)
    return Server(shelf, next(iter(settings.addresses), None))
