"""Other runs beside the one on screen, and links that open the lesson on them."""

import dataclasses
from typing import Unpack

from explorer.errors import Problem
from explorer.lesson import request
from explorer.lesson.changes import UNCHANGED, Kind
from explorer.lesson.experiments.bench.record import Experiment
from explorer.lesson.links import Changes, link
from explorer.lesson.scene import Scene
from explorer.running import switches
from explorer.running.decoding import GREEDY, Sampling
from explorer.running.runs import Run, Settings


def honoured(experiment: Experiment, scene: Scene) -> Run:
    """The scene's run with only the changes that the experiment honours. What it compares starts on."""
    kinds, checkpoint, asked = experiment.honours, scene.checkpoint, scene.run.settings
    settings = Settings(
        off=asked.off - experiment.compares if Kind.OFF in kinds else frozenset(),
        target=asked.target if Kind.TARGET in kinds else None,
        prefix=asked.prefix if Kind.PREFIX in kinds else (),
        beams=asked.beams if Kind.BEAMS in kinds else 1,
        sampling=asked.sampling if Kind.SAMPLED in kinds else GREEDY,
        max_tokens=asked.max_tokens,
    )
    if Kind.UNTRAINED not in kinds:
        checkpoint = checkpoint.trained or checkpoint
    if checkpoint is scene.checkpoint and settings == asked:
        return scene.run
    return request.shared_run(checkpoint, scene.run.source_text, settings)


def rerun(
    scene: Scene,
    text: str | None = None,
    *,
    off: switches.Off = frozenset(),
    target: str | tuple[int, ...] | None = None,
    prefix: tuple[int, ...] = (),
    beams: int = 1,
    sampling: Sampling = GREEDY,
) -> Run:
    """The scene's model, with its switches and also those in `off`, on its text or another."""
    text = scene.run.source_text if text is None else text
    settings = dataclasses.replace(
        request.plain_settings(scene.task, scene.checkpoint, text),
        off=scene.run.settings.off | off,
        target=target,
        prefix=prefix,
        beams=beams,
        sampling=sampling,
    )
    return request.shared_run(scene.checkpoint, text, settings)


def attempt(scene: Scene, off: switches.Off) -> Run | Problem:
    """A run that may overflow, which is then a result worth showing."""
    try:
        return rerun(scene, off=off)
    except Problem as problem:
        return problem


def walk_link(scene: Scene, run: Run, **changes: Unpack[Changes]) -> str:
    """Opens the lesson on this run."""
    place = Changes(experiment=None, stage="overview", off=switches.written(run.settings.off))
    if len(scene.task.fields) == 1:
        place["text"] = run.source_text
    return link(**UNCHANGED | place | Changes(untrained=scene.view.untrained) | changes)


def ids_link(ids: tuple[int, ...]) -> str:
    return ".".join(map(str, ids))
