"""Running a checkpoint of whichever shape."""

from explorer.checkpoints import Checkpoint
from explorer.inference import continuation, filling, runs, switches
from explorer.model.description import Shape

AnyRun = runs.Run | continuation.Continuation | filling.Filling


def run(checkpoint: Checkpoint, text: str, settings: runs.Settings) -> AnyRun:
    switches.check(settings.off, checkpoint.model.config)
    match checkpoint.shape:
        case Shape.ENCODER_DECODER:
            return runs.run(checkpoint, text, settings)
        case Shape.DECODER_ONLY:
            return continuation.run(checkpoint, text, settings)
        case Shape.ENCODER_ONLY:
            return filling.run(checkpoint, text, settings)
