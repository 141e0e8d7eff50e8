"""A plain file server for the exported site: on loopback, under a sub-path, with no special headers."""

import threading
from contextlib import contextmanager, suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

SUB_PATH = "/course/week-3"


class Served(NamedTuple):
    request: str  # its first line and its headers
    file: Path | None  # None unless all of it was sent


class StaticHost(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}{SUB_PATH}"
        self.log = []
        # By a part of the path: "missing", "cut", "garbled", "unreachable", or an Event to wait for halfway.
        self.faults = {}


class Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        self.directory = str(self.server.folder)
        return super().translate_path(path.removeprefix(SUB_PATH) if path.startswith(SUB_PATH) else "/absent")

    def do_GET(self):
        path = urlsplit(self.path).path
        self.fault = next((fault for part, fault in list(self.server.faults.items()) if part in path), None)
        self.sent = None
        with suppress(ConnectionError):
            if self.fault == "missing":
                self.send_error(404)
            elif self.fault != "unreachable":
                super().do_GET()
        self.server.log.append(Served(f"{self.requestline}\n{self.headers}", self.sent))

    def copyfile(self, source, output):
        data = source.read()
        half = len(data) // 2
        output.write(data[:half])
        if isinstance(self.fault, threading.Event):
            self.fault.wait(120)
        if self.fault != "cut":
            output.write(data[half:][::-1] if self.fault == "garbled" else data[half:])
            self.sent = Path(source.name)

    def log_message(self, *_):
        pass


@contextmanager
def hosting(folder):
    with StaticHost(folder) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()
