"""A stand-in for the Hugging Face hub on loopback, whose downloads can be made to break off."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "a" * 40


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.requests.append(path)
        name, _, file = path.removeprefix("/api/models").strip("/").partition("/resolve/")
        folder = hub.models.get(name)
        if folder is None:
            return self.send_error(404)
        if file:
            body = (folder / file.partition("/")[2]).read_bytes()
        else:
            files = [{"rfilename": path.name} for path in folder.iterdir()]
            body = json.dumps({"id": name, "sha": COMMIT, "siblings": files}).encode()
        breaks = hub.breaking and self.command == "GET" and path.endswith(".safetensors")
        self.send_response(200)
        for header, value in (
            ("Content-Length", len(body)),
            ("X-Repo-Commit", COMMIT),
            ("ETag", hashlib.sha256(body).hexdigest()),
        ):
            self.send_header(header, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:100] if breaks else body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def fake_hub(models, cache):
    """Yields the server. Its `environment` points a process at it, with an empty cache."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hub:
        hub.models, hub.requests, hub.breaking = models, [], False
        hub.environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(cache),
            "HF_HUB_CACHE": str(cache),
            "HF_HUB_OFFLINE": "0",
        }
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        try:
            yield hub
        finally:
            hub.shutdown()
