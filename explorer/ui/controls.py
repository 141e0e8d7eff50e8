"""The page's links and menus, for its template."""

from dataclasses import dataclass

from explorer.figures.style import window
from explorer.lesson import experiments, request, stages, tour
from explorer.lesson.examples import Example, examples
from explorer.lesson.experiments.bench import UNCHANGED
from explorer.lesson.names import part_name
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Link
from explorer.lesson.view import link
from explorer.locales import say
from explorer.running import switches
from explorer.ui.shelf import BUNDLED
from explorer.ui.state import Page

MOST_OPTIONS = 80


@dataclass(frozen=True)
class Controls:
    page: Page

    def say(self, key: str, **values: object) -> str:
        return say(self.page.lang, key, **values)

    @property
    def asks_question(self) -> bool:
        return request.asks_question(self.page.view)

    @property
    def typed(self) -> Example:
        return request.typed(self.page.view, self.page.entry.family)

    def tasks(self) -> list[Link]:
        leave = {"experiment": ""} if self.page.view.experiment == "passage" else {}
        return [
            Link(self.say(f"ui.task_{task}"), "" if here else link(task=task, **leave), here)
            for task, here in (("translate", not self.asks_question), ("question", self.asks_question))
        ]

    def models(self) -> list[Link]:
        links = []
        for entry in self.page.server.shelf.entries.values():
            task = "question" if entry.family == "t5" else "translate"
            go = (
                link(model=entry.name)
                if (task == "question") == self.asks_question
                else link(task=task, model=entry.name)
            )
            links.append(
                Link(
                    self.say("ui.bundled") if entry.name == BUNDLED else entry.name,
                    go,
                    entry is self.page.entry,
                )
            )
        return links

    def examples(self) -> list[Link]:
        group = request.example_group(self.page.view, self.page.entry.family)
        links = [Link(self.say("ui.examples"), "", True)]
        for name, (text, question, _) in examples(group).items():
            shows = f" — {self.say(f'example.{name}')}" if group == "translate" else ""
            links.append(
                Link(
                    (question or text) + shows,
                    link(text=text, **({"question": question} if question else {})),
                )
            )
        return links

    def experiments(self, prepared: bool) -> list[Link]:
        return [self.experiment(name) for name in (experiments.PREPARED if prepared else experiments.TOOLS)]

    def experiment(self, name: str) -> Link:
        view = self.page.view
        return Link(
            self.say(f"experiment.{name}.name"), experiments.link_to(view, name), name == view.experiment
        )

    def changes(self) -> list[Link]:
        """Each way in which this run differs from the plain one, with the link that undoes it."""
        view, checkpoint = self.page.view, self.page.entry.checkpoint
        if checkpoint is None:
            return []
        off = {
            part for part in request.named_parts(view) if not switches.why_not(part, checkpoint.model.config)
        }
        links = [
            Link(
                self.say("ui.without", part=part_name(self.page.lang, part)),
                link(off=switches.written(off - {part})),
            )
            for part in sorted(off, key=str)
        ]
        if view.untrained and request.has_record(checkpoint):
            links.append(Link(self.say("ui.changed_untrained"), link(untrained="")))
        return links + [
            Link(self.say(f"ui.changed_{name}"), link(**{name: ""}))
            for name in ("target", "prefix", "seed")
            if getattr(view, name)
        ]

    @property
    def reset(self) -> str:
        return link(**UNCHANGED)

    def place(self) -> tour.Place:
        """An experiment that cannot run still has neighbours, so that a clicker never gets stuck."""
        view, scene, screen = self.page.view, self.page.scene, self.page.screen
        if scene and not view.experiment:
            return tour.place(scene)
        return experiments.place(view, awaits_guess=bool(screen and screen.guesses))

    # The rest need a run.

    def play(self, scene: Scene) -> tuple[str, str | None]:
        return tour.play(scene)

    def parts(self, scene: Scene) -> list[Link]:
        names = () if scene.view.experiment else stages.parts(scene.stage, scene.config)
        return [
            Link(self.say(f"part.{name}"), link(part=name), name == scene.part)
            for name in names
            if len(names) > 1
        ]

    def numbers(self, name: str, count: int, chosen: int) -> list[Link]:
        return [Link(str(n + 1), link(**{name: n + 1}), n == chosen) for n in range(count)]

    def tokens(self, scene: Scene) -> list[Link]:
        labels = scene.run.source_tokens
        return [
            Link(labels[n], link(token=n + 1), n == scene.token)
            for n in window(len(labels), scene.token, MOST_OPTIONS)
        ]

    def steps(self, scene: Scene) -> list[Link]:
        """From the encoder, choosing a step leads to where steps happen."""
        stays = scene.in_decoder or scene.view.experiment
        return [
            Link(
                label,
                link(step=n + 1) if stays else scene.link_to(stages.STAGES["next-token"], step=n + 1),
                n == scene.step and scene.in_decoder,
            )
            for n, label in enumerate(scene.run.output_tokens)
        ]
