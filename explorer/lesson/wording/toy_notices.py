"""What to know about a toy model's run."""

from explorer.checkpoints import Checkpoint
from explorer.errors import Problem
from explorer.lesson.wording.names import part_name
from explorer.locales import say
from explorer.tasks.toys import Toy
from explorer.tokenization import Tokenizer


def unlike_its_training(toy: Toy, tokenizer: Tokenizer, text: str) -> list[Problem]:
    return [] if toy.answer(tokenizer, text) else [Problem(f"unlike_{toy.name}")]


def trained_without(checkpoint: Checkpoint, lang: str) -> list[Problem]:
    names = say(lang, "change.separator").join(part_name(lang, part) for part in sorted(checkpoint.left_out))
    return [Problem("trained_without", parts=names)] if names else []
