"""A stand-in for the Hugging Face hub on loopback, which can refuse, or break off a download."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

COMMIT = "a" * 40


class Refusal(NamedTuple):
    """The answer to each request whose path contains `where`."""

    status: int
    headers: dict
    where: str = ""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.requests.append(path)
        if file_request := self.command == "GET" and "/resolve/" in path:
            hub.downloads.append(path.rpartition("/")[2])
        if hub.refusal and hub.refusal.where in path:
            return self.answer(hub.refusal.status, hub.refusal.headers, b"<html>Not today</html>")
        if path == "/sign-in":
            return self.answer(200, {}, b"<html>Please sign in</html>")
        name, _, file = path.removeprefix("/api/models").strip("/").partition("/resolve/")
        folder = hub.models.get(name)
        if folder is None:
            return self.send_error(404)
        if file:
            body = (folder / file.partition("/")[2]).read_bytes()
        else:
            files = [{"rfilename": path.name} for path in folder.iterdir()]
            body = json.dumps({"id": name, "sha": COMMIT, "siblings": files}).encode()
        breaks = hub.breaking and file_request and path.endswith(".safetensors")
        is_large = not path.endswith(".json")
        checksum = (
            hashlib.sha256(body) if is_large else hashlib.new(hub.git_hash, b"blob %d\0" % len(body) + body)
        )
        self.answer(
            200, {"X-Repo-Commit": COMMIT, "ETag": checksum.hexdigest()}, body, 100 if breaks else None
        )

    def answer(self, status, headers, body, cut=None):
        self.send_response(status)
        for header, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(header, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:cut])

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def fake_hub(models, cache):
    """Yields the server. Its `environment` points a process at it, with an empty cache."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hub:
        hub.models, hub.requests, hub.breaking = models, [], False
        hub.downloads, hub.refusal, hub.git_hash = [], None, "sha1"
        hub.environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(cache),
            "HF_HUB_CACHE": str(cache),
            "HF_HUB_OFFLINE": "0",
        }
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.shutdown()
