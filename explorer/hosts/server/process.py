"""Settings of the server's whole process: its threads, heap, open files and signals."""

import ctypes
import os
import signal
import sys
import threading
from collections.abc import Callable
from functools import partial
from types import FrameType

OPEN_FILES = 8192  # a visitor holds up to seven
GRACE = 1.0  # seconds between Ctrl-C and the end, at most
SWITCH_EVERY = 0.001  # seconds; by default, each read and write would wait 5 ms behind a screen being drawn
M_ARENA_MAX = -8  # from glibc's malloc.h

_glibc = ctypes.CDLL(None) if sys.platform == "linux" else None


def configure() -> None:
    sys.setswitchinterval(SWITCH_EVERY)
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, 1)  # one heap, so that a thread can reuse what another has freed
    _allow_connections()
    _end_promptly()


def limit_threads() -> None:
    """Give torch half of the cores, and NumPy's BLAS one: its idle threads would spin against torch's."""
    import torch
    from threadpoolctl import ThreadpoolController

    torch.set_num_threads(max(1, (os.cpu_count() or 1) // 2))
    ThreadpoolController().select(prefix="libscipy_openblas").limit(limits=1)  # as NumPy's wheels name it


def release_free_memory() -> None:
    """Hand freed memory back to the system, which glibc does only when asked."""
    if _glibc:
        _glibc.malloc_trim(0)


def _allow_connections() -> None:
    """Raise the limit on open files. Each connection is one, and macOS allows only 256 unless asked."""
    if sys.platform != "win32":
        import resource

        allowed, at_most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if at_most == resource.RLIM_INFINITY else min(OPEN_FILES, at_most)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, wanted), at_most))


def _end_promptly() -> None:
    """Make Ctrl-C end the process without waiting for downloads and runs. Nothing can be lost."""

    def end(usual: Callable[[int, FrameType | None], object], number: int, frame: FrameType | None) -> None:
        last_word = threading.Timer(GRACE, os._exit, [0])
        last_word.daemon = True
        last_word.start()
        usual(number, frame)

    if threading.current_thread() is not threading.main_thread():
        return
    for number in (signal.SIGINT, signal.SIGTERM):
        if callable(usual := signal.getsignal(number)):
            signal.signal(number, partial(end, usual))
