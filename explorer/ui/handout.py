"""The tour for one sentence as a single HTML file, which needs no network and prints well."""

import dataclasses
import re

from plotly.offline import get_plotlyjs

from explorer.figures.style import FONT, Display
from explorer.lesson import tour
from explorer.lesson.scene import Scene
from explorer.lesson.screens import lesson_screen
from explorer.web.markup import templates


def handout(scene: Scene) -> str:
    step = scene.view.step or scene.detailed_step + 1
    scene = dataclasses.replace(scene, display=Display()).at(experiment="", step=step, query=0, key=0, unit=0)
    places = [scene.at(stage=stage.name, part=part) for stage, part in tour.stops(scene)]
    screens = [(place.whereabouts, lesson_screen(place)) for place in places]
    return (
        templates(scene.lang)
        .get_template("handout.html")
        .render(
            lang=scene.lang,
            run=scene.run,
            screens=screens,
            font=FONT,
            plotly=get_plotlyjs(),
            for_paper=lambda text: _without_instructions(text, scene.say("ui.action_words")),
        )
    )


def _without_instructions(text: str, action_words: str) -> str:
    """Nobody can click on paper."""
    return "".join(part for part in re.split(r"(?<=\. )|(?<=。)", text) if not re.search(action_words, part))
