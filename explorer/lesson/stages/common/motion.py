"""What moves when a screen appears. `page/static/scripts/pictures/motion.js` does the moving."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from explorer.lesson.scene.screen import Move, Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried


@dataclass(frozen=True)
class Motion:
    run: int  # keys mean the same only within one run
    moment: str  # nothing moves until this, or the run, changes
    keys: Mapping[str, str]  # for a chart's parts, which cannot carry their own
    moves: list[Move]


def motion(scene: StageScene, screen: Screen) -> Motion:
    return Motion(
        run=zlib.crc32(repr((scene.run.source_tokens, scene.run.output_tokens)).encode()),
        moment=f"{scene.stage.name} {scene.part} {scene.place.step}",
        keys=screen.keys,
        moves=[*_vector_is_carried(scene), *scene.spec.motion(scene)],
    )


def still(_: StageScene) -> Iterable[Move]:
    """Return the motion of a picture in which nothing moves."""
    return ()


def _vector_is_carried(scene: StageScene) -> Iterator[Move]:
    """Yield the strip's moves. After skipped layers, what comes in takes over from the last vector."""
    if not (leg := scene.spec.strip(scene)):
        return
    stream, incoming = carried.stream_keys(scene), leg.before.key
    if scene.stage.kind != "linear":
        stream = stream[: stream.index(incoming)] if incoming in stream else []
    yield Move(incoming, "arrives", [incoming, *reversed(stream)])
    for load in filter(None, (leg.after, *(step.added for step in leg.steps))):
        yield Move(load.key, "arrives", [load.key])
