"""From our model to GPT-3, to scale."""

from explorer.figures.base import tables
from explorer.figures.diagrams.shapes import Size, squares
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Screen
from explorer.lesson.stages.overview.sizes import PAPER_PARAMETERS

PUBLISHED = {
    "paper": PAPER_PARAMETERS,  # Vaswani et al., 2017, table 3
    "bert": 340_000_000,  # Devlin et al., 2018, section 3
    "gpt2": 1_542_000_000,  # Radford et al., 2019, table 2
    "gpt3": 175_000_000_000,  # Brown et al., 2020, table 2.1
}
# Each language counts in its own large units.
UNITS = {"en": {10**9: " billion", 10**6: " million"}, "ja": {10**8: "億", 10**4: "万"}}


def to_scale(scene: Scene) -> Screen:
    counts = {"ours": scene.checkpoint.parameter_count} | PUBLISHED
    sizes = [
        Size(scene.voice.caption(name), count, _in_words(count, scene.voice.lang))
        for name, count in counts.items()
    ]
    return scene.screen(
        {"times": f"{round(counts['gpt3'] / counts['ours'], -3):,.0f}"},
        drawing=squares(scene.display, sizes),
        table=lambda: tables.columns(
            [one.name for one in sizes], {scene.say("sizes.parameters"): list(counts.values())}
        ),
    )


def _in_words(count: int, lang: str) -> str:
    unit, name = next((unit, name) for unit, name in UNITS[lang].items() if count >= unit)
    return f"{float(f'{count / unit:.3g}'):,g}{name}"
