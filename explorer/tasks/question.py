"""Question answering: a passage and a question become one input, worded as the model was taught."""

from explorer.checkpoints import Checkpoint
from explorer.errors import Problem

DEFAULT_MODEL = "google-t5/t5-small"  # see docs/models.md
ANSWER_TOKENS = 40
T5_PROMPT = "question: {question} context: {passage}"
FLAN_PROMPT = "Read this and answer the question\n\n{passage}\n\n{question}"


def prompt(checkpoint: Checkpoint, passage: str, question: str) -> str:
    if not passage.strip() or not question.strip():
        raise Problem("no_question")
    template = FLAN_PROMPT if checkpoint.model.config.gated_ffn else T5_PROMPT
    return template.format(passage=passage.strip(), question=question.strip())


def check_readable(checkpoint: Checkpoint, text: str) -> None:
    """A quoted foreign word only earns a notice; text that is largely unreadable is refused."""
    foreign = checkpoint.source.foreign_letters(text)
    if len(foreign) > 0.05 * sum(map(str.isalpha, text)):
        raise Problem("cannot_read", letters="".join(dict.fromkeys(foreign))[:8])
