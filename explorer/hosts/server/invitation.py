"""How the room gets to the teacher's view: an address and a QR code."""

from collections.abc import Sequence
from urllib.parse import parse_qsl, urlencode

from explorer.lesson.navigation.view import LONGEST_URL
from explorer.locales import say

LONGEST_CODE = 1_000  # characters: 105 modules a side, which is 4 pixels each on a 720-line projector


def print_invitation(urls: Sequence[str]) -> None:
    for url in urls:
        print(f"For the room: {url}", flush=True)
    if urls:
        import segno

        segno.make(urls[0], micro=False).terminal(compact=True)
        print(flush=True)


def invitation(address: str, view: str, lang: str) -> dict[str, str]:
    """What Join shows. Where the view does not fit, the bare address stands in, and a notice says so."""
    import segno

    query = urlencode([pair for pair in parse_qsl(view, keep_blank_values=True) if pair[0] != "present"])
    link, notice = f"{address}/?{query}" if query else address, ""
    if len(query) > LONGEST_URL:
        link, notice = address, say(lang, "ui.join_no_link")
    elif len(link) > LONGEST_CODE:
        notice = say(lang, "ui.join_no_code")
    code = segno.make(address if notice else link, micro=False).svg_inline(omitsize=True, light="#fff")
    return {"address": address, "link": link, "code": str(code), "notice": notice}
