"""HTML templates for the page and the handout. They escape every value unless told otherwise."""

import re
from functools import cache, partial
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from explorer.locales import LANGUAGES, say
from explorer.page import assets

SCRIPTS = re.compile(r"([_^])(?:\(([^()]*)\)|([A-Za-z0-9]+))")
SYMBOLS = re.compile(r"(?<![A-Za-z0-9])([dW])_(k|O|Q|K|V)(?![A-Za-z0-9])")


def typeset(formula: str) -> Markup:
    """`d_k` gets a subscript and `x^(2i)` a superscript; three spaces separate clauses."""

    def script(match: re.Match[str]) -> str:
        tag = "sub" if match[1] == "_" else "sup"
        return f"<{tag}>{match[2] or match[3]}</{tag}>"

    return Markup(
        "".join(
            f"<span>{SCRIPTS.sub(script, str(escape(clause)))}</span> " for clause in formula.split("   ")
        )
    )


def prose(text: str) -> Markup:
    return Markup(SYMBOLS.sub(r"\1<sub>\2</sub>", str(escape(text))))


@cache
def templates(lang: str) -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment = jinja2.Environment(
        loader=loader,
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"typeset": typeset, "prose": prose}
    environment.globals |= {"say": partial(say, lang), "preamble": preamble}
    return environment


@cache
def preamble() -> str:
    """HTML for the top of a page's body, by which no browser shows the page blank."""
    template = templates("en").get_template("compatibility.html")
    return template.render(languages=LANGUAGES, say=say, script=assets.text("scripts/start/compatibility.js"))
