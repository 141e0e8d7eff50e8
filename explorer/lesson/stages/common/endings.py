"""What follows the choice of an output token."""

from explorer.lesson.scene.stage_scene import StageScene


def step_ending(scene: StageScene) -> str:
    """Return what follows this step's choice, as the language files name it."""
    run = scene.run
    if scene.place.step + 1 < run.steps or run.last_side == "encoder":
        return "goes_on"
    if run.reached_limit:
        return "limit"
    if not scene.checkpoint.generation.ends(run.output_ids[-1]):
        return "given"  # a typed continuation has no end token
    return "ends" if run.steps > 1 else "ends_at_once"
