"""Running a checkpoint of whichever shape."""

from explorer.checkpoints import Checkpoint
from explorer.inference import continuation, filling, runs, switches
from explorer.model.description import Shape

AnyRun = runs.Run | continuation.Continuation | filling.Filling


def run(checkpoint: Checkpoint, text: str, settings: runs.Settings) -> AnyRun:
    switches.check(settings.off, checkpoint.config)
    switches.check_edits(settings.edits, checkpoint.config)
    match checkpoint.shape:
        case Shape.ENCODER_DECODER:
            return runs.run(checkpoint, text, settings)
        case Shape.DECODER_ONLY:
            return continuation.run(checkpoint, text, settings)
        case Shape.ENCODER_ONLY:
            return filling.run(checkpoint, text, settings)


def cost(checkpoint: Checkpoint, text: str, settings: runs.Settings) -> int:
    """Return a guess at a run's work before it starts, in tokens × parameters."""
    read = len(runs.encode(checkpoint.source, text, checkpoint.generation.input_limit))
    written = settings.max_tokens or 0 if checkpoint.shape is Shape.DECODER_ONLY else read
    rambling = 3 if settings.off else 1  # a damaged model often writes up to its limit
    return (read + written) * checkpoint.parameter_count * settings.beams * rambling
