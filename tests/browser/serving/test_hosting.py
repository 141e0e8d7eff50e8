"""The server around the page: how it starts, and what its routes answer."""

import gzip
import json
import sys

import pytest
from playwright.sync_api import expect
from plotly.offline import get_plotlyjs

from explorer.hosts.cli import main, serve
from explorer.hosts.server.answers import Answers
from explorer.hosts.server.engine import ServerEngine
from explorer.hosts.server.reading import LARGEST_REQUEST
from explorer.hosts.server.settings import Settings
from explorer.locales import say
from explorer.page import assets
from explorer.page.request import Ask
from tests import servers
from tests.conftest import refusal
from tests.servers import JSON, fetch


def test_it_prints_its_address_opens_the_browser_and_works_under_a_sub_path(visit, cats, tmp_path):
    (opener := tmp_path / "browser.py").write_text(
        "import pathlib, sys; pathlib.Path(__file__).with_name('opened').write_text(sys.argv[1])"
    )
    with (
        (tmp_path / "printed").open("w") as printed,
        servers.the_app(
            output=printed,
            BROWSER=f"'{sys.executable}' '{opener}' %s",
            STREAMLIT_SERVER_HEADLESS="false",
            STREAMLIT_SERVER_BASE_URL_PATH="class/room",
        ) as app,
    ):
        visitor = visit(app.url, stage="cross-attention").pick("layer", 2)
        assert visitor.output == cats.text and visitor.page.url.startswith(f"{app.url}/?")
        assert visitor.save("csv") and "skills" not in visitor.text("body")
    address = app.url.replace("127.0.0.1", "localhost")
    assert (tmp_path / "opened").read_text() == address
    assert (tmp_path / "printed").read_text().splitlines()[0] == f"Transformer Explorer: {address}"


def test_plotly_is_the_packages_own_gzipped_and_kept(app):
    response = fetch(
        f"{app}/explorer/scripts/{assets.version()}/plotly.min.js", None, {"Accept-Encoding": "gzip"}
    )
    assert "immutable" in response.headers["Cache-Control"]
    assert gzip.decompress(response.read()).decode().splitlines() == get_plotlyjs().splitlines()
    assert fetch(f"{app}/explorer/scripts/older/shell/shell.js").headers["Cache-Control"] == "no-store"


def test_nothing_waits_for_plotly_but_a_chart(visit):
    visitor, held = visit(), []
    visitor.page.goto("about:blank")
    visitor.page.route("**/plotly.min.js", lambda route: held.append(route))
    visitor.open().page.click(".map [aria-label=Softmax]")
    expect(visitor.page.locator(".where span")).to_contain_text("Softmax")
    while not held:
        visitor.page.wait_for_timeout(50)
    held[0].continue_()
    assert visitor.settle().chart("data.length") > 0


@pytest.mark.parametrize(
    ("route", "body", "headers", "status"),
    [
        ("screen", b"{}", JSON, 200),
        ("screen", b"{}", {"Content-Type": "text/plain"}, 415),
        ("screen", b"[", JSON, 400),
        ("screen", b'{"tasks": 1}', JSON, 400),
        ("screen", b" " * (LARGEST_REQUEST + 1), JSON, 413),
        ("file", b'{"view": "text=", "kind": "csv"}', JSON, 422),
        ("invitation", b"{}", JSON, 404),
        ("scripts/any/assets.py", None, {}, 404),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_route_refuses_what_the_page_would_not_send(app, route, body, headers, status):
    assert fetch(f"{app}/explorer/{route}", body, headers).status == status


def test_a_link_may_repeat_off(app):
    answer = fetch(f"{app}/explorer/screen", b'{"view": "off=ffn&off=residual"}').read()
    assert json.loads(answer.splitlines()[-1])["view"] == "off=ffn%2Cresidual"


@pytest.mark.parametrize(
    ("broken", "can_step"), [("figures.base.chart.fit_margins", True), ("page.content.lesson_map", False)]
)
def test_a_fault_in_a_chart_or_a_template_becomes_the_pages_message(monkeypatch, broken, can_step):
    monkeypatch.setattr(f"explorer.{broken}", lambda *_: 1 / 0)
    answer = Answers(ServerEngine()).draw(Ask("stage=softmax"))
    regions = json.loads(answer)["regions"]
    assert say("en", "problem.unexpected") in regions["drawing"]
    assert ('data-id="next"' in regions["steps"]) == can_step


@pytest.fixture
def started(monkeypatch):
    """What `serve` would have started, had it not been stopped just before."""
    found = []
    monkeypatch.setattr(sys, "argv", sys.argv)
    monkeypatch.setattr(serve, "_check_port", lambda interface, port: None)
    monkeypatch.setattr(
        serve, "Host", lambda settings, real=serve.Host: found.append(settings) or real(settings)
    )
    monkeypatch.setattr(serve.st.App, "run", lambda _, config: found.append(config["server.address"]))
    return found


def test_only_share_opens_the_server_to_the_room(started, monkeypatch):
    monkeypatch.setattr(serve, "room_addresses", lambda: ["192.0.2.7"])
    for arguments in ([], ["--share"], ["--address", "room.example"]):
        main(arguments)
    assert started[0::2] == [
        Settings(),
        Settings((), ("192.0.2.7",), on_network=True),
        Settings((), ("room.example",)),
    ]
    assert started[1::2] == ["127.0.0.1", "0.0.0.0", "127.0.0.1"]


@pytest.mark.parametrize("key", sorted(serve.hub.TRY_LATER))
def test_serve_starts_when_the_hub_is_out_of_reach(started, monkeypatch, capsys, key):
    def refuse(name, budget):
        raise serve.Problem(key)

    monkeypatch.setattr(serve.Problem, "message", lambda problem, lang: problem.key)
    monkeypatch.setattr(serve.hub, "download_in_terminal", refuse)
    main(["--model", "nobody/nothing"])
    assert key in capsys.readouterr().err and started[-1] == "127.0.0.1"


@pytest.mark.parametrize(
    ("address", "url"),
    [
        ("192.0.2.7", "http://192.0.2.7:8501/base"),
        (" room.example:80 ", "http://room.example:80/base"),
        ("[2001:db8::1]", "http://[2001:db8::1]:8501/base"),
        ("https://room.example/explorer/", "https://room.example/explorer"),
    ],
)
def test_an_address_is_a_host_or_a_url(address, url):
    assert Settings((), (address,)).room_urls(8501, "/base") == [url]


@pytest.mark.parametrize(
    "address", ["", "my laptop", "ftp://room.example", "room.example:x", "http://", "a/?b"]
)
def test_anything_else_is_refused(address):
    assert refusal(Settings, (), (address,)).key == "bad_address"
