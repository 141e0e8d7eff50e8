"""The top choice: greedy decoding beside a forced runner-up, beam search and a random draw."""

from decimal import Decimal

from explorer.arrays import largest
from explorer.figures.base.style import number, percent
from explorer.inference.any_shape import AnyRun
from explorer.inference.decoding import Sampling
from explorer.inference.decoding.stepper import without_banned
from explorer.lesson.experiments.common.pictures import comparison, output_line, outputs_table
from explorer.lesson.experiments.common.record import WRITERS, Experiment, Finding, Positions
from explorer.lesson.experiments.common.runs import ids_link, log_probabilities, rerun, walk_link
from explorer.lesson.navigation.links import link
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Buttons, Link
from explorer.lesson.wording.guessing import Guesses

BEAMS = 4
HOT = 1.2


def show(scene: Scene) -> Finding:
    greedy, step = scene.run, scene.place.step
    runner_up = largest(without_banned(greedy.step_logits[step], scene.checkpoint), 2)[1]
    runs = {
        "greedy": greedy,
        "runner_up": rerun(scene, prefix=(*greedy.output_ids[:step], runner_up)),
        "beam": rerun(scene, beams=BEAMS),
        "sampled": rerun(scene, sampling=Sampling(HOT, seed=scene.view.pick + 1)),
    }
    shares = {name: Decimal(float(log_probabilities(run).sum())).exp() for name, run in runs.items()}
    written = {name: percent(share) for name, share in shares.items()}
    named = {
        scene.say(f"experiment.choice.{name}", share=written[name], hot=HOT, beams=BEAMS): run
        for name, run in runs.items()
    }
    shown = [
        output_line(
            caption,
            run,
            greedy,
            walk_link(scene, run, prefix=ids_link(run.output_ids)),
            beside=list(runs.values()) if run is greedy else (),
            scored=True,
            marked=step if name == "runner_up" else None,
        )
        for name, (caption, run) in zip(runs, named.items(), strict=True)
    ]

    best = max(shares, key=shares.__getitem__)
    case = "unbeaten" if written[best] == written["greedy"] else "beaten"
    summary = scene.say(f"experiment.choice.{case}", best=written[best], share=written["greedy"])
    aside = ""
    if shares["beam"] < shares["greedy"] and written["beam"] != written["greedy"]:
        means = {name: float(log_probabilities(runs[name]).mean()) for name in ("beam", "greedy")}
        reason = "by_mean" if means["beam"] >= means["greedy"] else "pruned"
        summary = scene.say(f"experiment.choice.{reason}", before=summary)
        aside = scene.say("experiment.choice.means", **{name: number(one, 3) for name, one in means.items()})
    if scene.checkpoint.generation.ends(runner_up):
        aside = f"{scene.say('experiment.choice.ends')} {aside}".strip()
    screen = scene.screen(
        {},
        drawing=comparison(scene, *shown, size=18),
        summary=summary,
        aside=" ".join(filter(None, (aside, _lookalike(scene, runs["runner_up"])))),
        table=outputs_table(scene, named),
        controls=[Buttons("", [Link(scene.say("ui.sample_again"), link(pick=scene.view.pick + 1))])],
    )
    return Finding(screen, _outcome(runs["runner_up"], step))


def _lookalike(scene: Scene, forced: AnyRun) -> str:
    """Return a remark if the two tokens differ only by a space, which their chips do not show."""
    step = scene.place.step
    if forced.output_tokens[step] != scene.run.output_tokens[step]:
        return ""
    top, second = (scene.checkpoint.target.spelling(run.output_ids[step]) for run in (scene.run, forced))
    return scene.say("experiment.choice.lookalike", top=top, second=second)


def _parting_step(scene: Scene) -> Positions:
    """Return the step at which a likelier sentence leaves greedy's, if beam search finds one."""
    greedy, beam = scene.run, rerun(scene, beams=BEAMS)
    if log_probabilities(beam).sum() <= log_probabilities(greedy).sum():
        return Positions()
    pairs = enumerate(zip(greedy.output_ids, beam.output_ids, strict=False), 1)
    return Positions(step=next((step for step, (one, other) in pairs if one != other), 0))


def _outcome(forced: AnyRun, step: int) -> str | None:
    if forced.reached_limit:
        return "nonsense"
    return "carries_on" if forced.steps > step + 1 else None  # the runner-up may be the end token


EXPERIMENT = Experiment(
    name="choice",
    order=70,
    show=show,
    shapes=WRITERS,
    guesses=Guesses(("carries_on", "nonsense", "corrects"), usual="carries_on"),
    stages=("softmax",),
    sentence="彼は足が速い。",
    pickers=frozenset({"step"}),
    opens_at=_parting_step,
)
