"""What a browser asks the server for. `page/static/scripts/sources/source.js` is the other end."""

from dataclasses import dataclass, field

import orjson
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

LARGEST_REQUEST = 1_000_000  # bytes, which is nginx's default too


@dataclass(frozen=True)
class Ask:
    view: str = ""  # a query string: where the visitor is
    change: str = ""  # another: what they clicked or typed
    tasks: dict[str, str] = field(default_factory=dict)  # what they left in each other task
    lang: str = "en"  # unless the view names one
    narrow: bool = False
    scale: float = 1.0
    download: bool = False  # they pressed the button that downloads the view's model
    kind: str = ""  # of file to save
    ahead: bool = False  # nobody is waiting for this screen yet
    speaks: str = "en"  # the language on their screen, for a refusal

    @property
    def length(self) -> int:
        return len(self.view) + len(self.change) + sum(map(len, self.tasks.values()))


async def read_ask(request: Request) -> Ask:
    """Only JSON is accepted, which a browser lets no other site send here."""
    if request.headers.get("Content-Type") != "application/json":
        raise HTTPException(415)
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > LARGEST_REQUEST:
                raise HTTPException(413)
        sent = orjson.loads(body)
        return Ask(
            view=str(sent.get("view", "")),
            change=str(sent.get("change", "")),
            tasks={task: str(query) for task, query in sent.get("tasks", {}).items()},
            lang=_language(sent.get("lang")),
            narrow=bool(sent.get("narrow")),
            scale=max(0.75, min(float(sent.get("scale", 1)), 3)),
            download=bool(sent.get("download")),
            kind=str(sent.get("kind", "")),
            ahead=bool(sent.get("ahead")),
            speaks=_language(sent.get("speaks", sent.get("lang"))),
        )
    except (AttributeError, ClientDisconnect, TypeError, ValueError):
        raise HTTPException(400) from None


def _language(tag: object) -> str:
    return "ja" if str(tag).startswith("ja") else "en"
