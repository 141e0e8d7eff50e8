"""Several heads."""

import torch

from explorer.analysis.ablation import probability_lost
from explorer.figures.heatmaps import Scale
from explorer.figures.style import DECODER, number, percent
from explorer.lesson.experiments.bench.pictures import head_grid
from explorer.lesson.experiments.bench.record import Experiment, Guesses
from explorer.lesson.experiments.bench.runs import rerun
from explorer.lesson.links import link
from explorer.lesson.names import part_name
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen
from explorer.running import switches, workshop


def show(scene: Scene) -> Screen:
    base = rerun(scene)
    key = "heads", base.checkpoint, base.source_text, base.settings
    lost = workshop.shared(key, lambda: probability_lost(base, workshop.report_progress), slow=True)
    matrix = 100 * torch.tensor(list(lost.values())).reshape(-1, scene.config.heads)
    links = [link(off=switches.written(base.settings.off ^ {head})) for head in lost]
    chart = head_grid(
        scene, matrix, Scale.around(DECODER, scene.say("experiment.heads.lost"), matrix), links, digits=1
    )
    most = max(lost, key=lost.__getitem__)
    values = {
        "most": part_name(scene.voice.lang, most),
        "lost": number(100 * lost[most], 1),
        "idle": int((matrix < 1).sum()),
        "count": len(lost),
    }
    return scene.screen(values | {"whole": percent(float(base.output_probabilities.mean()))}, chart=chart)


EXPERIMENT = Experiment(
    name="heads",
    order=50,
    show=show,
    guesses=Guesses(("few", "all", "equal"), usual="few"),
    stages=("encoder-attention",),
)
