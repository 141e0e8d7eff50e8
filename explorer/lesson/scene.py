"""A run, seen from one place: the view's values made safe for this model and this sentence."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from explorer.checkpoints import Checkpoint
from explorer.figures.chart import Axis
from explorer.figures.style import DECODER, ENCODER, Display
from explorer.lesson import stages
from explorer.lesson.request import asks_question
from explorer.lesson.screen import Screen
from explorer.lesson.stages import STAGES, Stage
from explorer.lesson.view import View, index, link
from explorer.locales import phrases, say
from explorer.model import Config, Head, Part, Trace
from explorer.model.trace import DecoderTrace, EncoderTrace
from explorer.running.runs import Run
from explorer.running.switches import layer_count

DETAILED_STEP = 3  # late enough for the decoder to have a past


@dataclass(frozen=True)
class Scene:
    view: View
    run: Run
    lang: str = "en"
    display: Display = dataclasses.field(default_factory=Display)

    def at(self, **changes: Any) -> "Scene":
        return dataclasses.replace(self, view=dataclasses.replace(self.view, **changes))

    # Where we are. These count from 0.

    @property
    def stage(self) -> Stage:
        """An experiment borrows a stage for its layers and tokens; the view keeps the lesson's place."""
        if self.view.experiment:
            return STAGES["encoder-attention" if self.view.experiment == "scaling" else "next-token"]
        return STAGES.get(self.view.stage, STAGES["overview"])

    @property
    def part(self) -> str:
        known = self.view.part in stages.parts(self.stage, self.config)
        return self.view.part if known else stages.opening_part(self.stage, self.config)

    @property
    def layers(self) -> int:
        return layer_count(self.config, self.stage.side)

    @property
    def layer(self) -> int:
        last_says_most = (
            self.stage.kind == "memory"
            or self.part == "reading"
            or self.view.experiment in ("attribution", "compare", "training")
        )
        return index(self.view.layer, self.layers, self.layers - 1 if last_says_most else 0)

    @property
    def head(self) -> int:
        return index(self.view.head, self.config.heads)

    @property
    def detailed_step(self) -> int:
        return max(0, min(DETAILED_STEP, self.run.steps - 1) - 1)

    @property
    def step(self) -> int:
        whole_sentence = (
            self.in_decoder
            and self.stage.kind in ("attention", "embedding")
            and self.part not in ("reading", "mask")
        )
        return index(
            self.view.step, self.run.steps, self.run.steps - 1 if whole_sentence else self.detailed_step
        )

    @cached_property
    def token(self) -> int:
        return index(self.view.token, len(self.run.source_tokens), self.telling_tokens[0])

    @cached_property
    def telling_tokens(self) -> list[int]:
        """Source positions, the likeliest content words first: rarer pieces have higher ids."""
        ids, tokenizer = self.run.trace.source_ids.tolist(), self.checkpoint.source
        pieces = [*map(tokenizer.piece, ids), ""]
        kanji_or_katakana = [piece.isalpha() and piece >= "ァ" for piece in pieces]

        def weight(n: int) -> tuple[bool, bool, int]:
            label = self.run.source_tokens[n]
            word = label.isalpha() and (len(label) > 2 or label >= "ァ")
            if label.isascii():
                whole = pieces[n].startswith("▁") and not pieces[n + 1].isalpha()
            else:
                whole = not (kanji_or_katakana[n - 1] or kanji_or_katakana[n + 1])
            return word, word and whole, ids[n]

        return sorted(range(len(ids)), key=weight, reverse=True)

    # What is there.

    @property
    def checkpoint(self) -> Checkpoint:
        return self.run.checkpoint

    @property
    def config(self) -> Config:
        return self.checkpoint.model.config

    @property
    def in_decoder(self) -> bool:
        return self.stage.side == "decoder"

    @property
    def colour(self) -> str:
        return DECODER if self.in_decoder else ENCODER

    @cached_property
    def trace(self) -> Trace:
        return self.run.trace_at(self.step) if self.in_decoder else self.run.trace

    @property
    def stack(self) -> EncoderTrace | DecoderTrace:
        return self.trace.decoder if self.in_decoder else self.trace.encoder

    def recorded(self, suffix: str = "") -> Any:
        """The trace of this stage's sublayer, or with "_norm", of its Add & Norm."""
        return getattr(self.stack.layers[self.layer], self.stage.sublayer + suffix)

    def module(self, suffix: str = "") -> Any:
        return self.checkpoint.model.get_submodule(
            f"{self.stage.side}.layers.{self.layer}.{self.stage.sublayer}{suffix}"
        )

    @property
    def position(self) -> int:
        """The followed token: the chosen one in the encoder, the newest in the decoder."""
        return self.step if self.in_decoder else self.token

    @property
    def labels(self) -> list[str]:
        """The tokens that this side has read so far."""
        return self.run.decoder_tokens[: self.step + 1] if self.in_decoder else self.run.source_tokens

    def token_axis(self, title: str = "") -> Axis:
        name = "step" if self.in_decoder else "token"
        return Axis(
            self.labels,
            title,
            self.colour,
            [f"{name}={n + 1}" for n in range(len(self.labels))],
            self.position,
        )

    def numbered(self, name: str, count: int, marked: int | None = None) -> Axis:
        """An axis of layers or heads."""
        labels = [self.say(f"label.{name}_n", n=n + 1) for n in range(count)]
        return Axis(labels, links=[f"{name}={n + 1}" for n in range(count)], marked=marked)

    def link_to(self, stage: Stage, part: str = "", **more: object) -> str:
        step = (
            {"step": (self.step if self.in_decoder else self.detailed_step) + 1}
            if stage.side == "decoder" and not self.view.step
            else {}
        )
        return link(**{"stage": stage.name, "part": part, "experiment": "", **step, **more})

    def is_off(self, part: Part | Head) -> bool:
        return part in self.run.settings.off

    # What is said.

    def say(self, key: str, /, **values: object) -> str:
        return say(self.lang, key, **self._facts | values)

    @property
    def stage_name(self) -> str:
        if self.stage.kind == "norm" and self.config.norm_first:  # nothing is added at this stage
            return self.say(
                "stage.norm_first", sublayer=self.say(f"stage.{self.stage.name.removesuffix('-norm')}")
            )
        return self.say(f"stage.{self.stage.name}")

    @property
    def whereabouts(self) -> str:
        """The stage, with its layer and step where it has them."""
        layer = [self.say("label.layer_n", n=self.layer + 1)] if self.stage.sublayer else []
        step = [self.say("label.step_n", n=self.step + 1)] if self.in_decoder else []
        return " · ".join([self.stage_name, *layer, *step])

    def words(self, group: str, **values: object) -> dict[str, str]:
        """Every phrase in a group of the language file."""
        return {
            key[len(group) + 1 :]: self.say(key, **values)
            for key in phrases(self.lang)
            if key.startswith(f"{group}.")
        }

    def screen(self, values: Mapping[str, object], **content: Any) -> Screen:
        """The screen with its words, which are the most specific that the language file has."""
        if self.view.experiment:
            groups = [f"experiment.{self.view.experiment}"]
        else:
            groups = [f"screen.{name}.{self.part}" for name in (self.stage.name, self.stage.kind, "any")]
        words: dict[str, Any] = {}
        for role in ("title", "text", "summary", "note"):
            keys = (f"{group}.{role}{variant}" for variant in (*self._variants, "") for group in groups)
            if role not in content and (
                key := next((key for key in keys if key in phrases(self.lang)), None)
            ):
                words[role] = self.say(key, **values)
        return Screen(**words, **content)

    @cached_property
    def _variants(self) -> list[str]:
        """How this model or run departs from the paper's. A phrase may have a wording for each."""
        config = self.config
        departures = {
            "_question": asks_question(self.view),
            "_forced": self.run.settings.target is not None
            or bool(self.run.settings.prefix or self.run.settings.sampling.temperature),
            "_unmasked": self.is_off(Part.FUTURE_MASK),
            "_gated": config.gated_ffn,
            "_smooth": config.activation != "relu",
            "_relative": config.positions == "relative",
            "_first": config.norm_first,
            "_unscaled": not config.scale_scores or self.is_off(Part.SCALING),
        }
        return [variant for variant, applies in departures.items() if applies]

    @cached_property
    def _facts(self) -> dict[str, object]:
        config = self.config
        return {
            "token": self.labels[self.position],
            "predicted": self.run.output_tokens[self.step],
            "source_count": len(self.run.source_tokens),
            "steps": self.run.steps,
            "step": self.step + 1,
            "layer": self.layer + 1,
            "layers": self.layers,
            "head": self.head + 1,
            "heads": config.heads,
            "d_model": config.d_model,
            "d_head": config.d_head,
            "d_ffn": f"{config.d_ffn:,}",
            "vocab": f"{config.target_vocab:,}",
        }
