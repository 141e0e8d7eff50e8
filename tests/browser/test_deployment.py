"""The documented ways to install and to serve a lecture hall."""

import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import servers
from tests.conftest import ROOT, unavailable


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_serves_from_an_empty_folder(visit, cats, tmp_path, source):
    if source == "git" and not (ROOT / ".git").exists():
        unavailable("needs a git checkout")
    venv.create(tmp_path / "env")
    paths = sysconfig.get_paths("venv", {"base": tmp_path / "env", "platbase": tmp_path / "env"})
    python = shutil.which("python", path=paths["scripts"])
    pip, package = [sys.executable, "-m", "pip", "--quiet"], f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, ROOT], check=True)
        (package,) = tmp_path.glob("*.whl")
    subprocess.run([*pip, "--python", python, "install", "--no-deps", package], check=True)
    # The dependencies are borrowed from this environment, to save installing torch twice more.
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()))

    (empty := tmp_path / "empty").mkdir()
    found = subprocess.check_output(
        [python, "-c", "import explorer.files.paths as p; print(p.PRETRAINED)"], cwd=empty, text=True
    )
    assert found.startswith(str(tmp_path))
    port = servers.free_port()
    line = [shutil.which("transformer-explorer", path=paths["scripts"]), "serve", "--port", port]
    with servers.serving(line, port, empty, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0") as app:
        visitor = visit(app.url, locale="ja-JP", scheme="dark")
        assert visitor.output == cats.text and "一度読んで" in visitor.text("h1")
        assert visitor.page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 31)"


def test_a_visitor_outlives_a_killed_replica_behind_nginx(visit, tmp_path):
    if not (nginx := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        unavailable("needs nginx")
    with ExitStack() as stack:
        replicas = [stack.enter_context(servers.the_app()) for _ in range(2)]
        port, settings = servers.free_port(), (ROOT / "deploy" / "nginx.conf").read_text()
        ports = {"8511": replicas[0].url.rpartition(":")[2], "8512": replicas[1].url.rpartition(":")[2]}
        for documented, actual in ports.items():
            settings = settings.replace(f":{documented}", f":{actual}")
        (tmp_path / "nginx.conf").write_text(settings.replace("listen 8080", f"listen 127.0.0.1:{port}"))
        front = stack.enter_context(
            servers.serving([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"], port)
        )

        visitor = visit(front.url).type("Birds sing.").press("PageDown").press("PageDown").control("layer2")
        view, words = visitor.view, visitor.words
        max(replicas, key=servers.memory).process.kill()  # only the one in use has loaded the model
        visitor.page.keyboard.press("PageDown")  # pressed while the connection is down
        expect(visitor.page.locator(".count")).to_contain_text("4 /", timeout=60_000)
        visitor.settle().press("PageUp")
        assert (visitor.view, visitor.words) == (view, words)
