"""The bundled GPT and BERT, which cut a text into the same tokens."""

from explorer.arrays import Array
from explorer.checkpoints import Checkpoint
from explorer.inference import runs
from explorer.inference.batch import one_stack_pass
from explorer.inference.engine import Engine
from explorer.model.trace import AnyTrace
from explorer.tasks import CONTINUE, FILL, Task


def sibling(engine: Engine, task: Task) -> Checkpoint:
    checkpoint = engine.models.entry(task.default_model).open()
    assert checkpoint  # a bundled model waits for no download
    return checkpoint


def tokens_of(engine: Engine, text: str) -> list[int]:
    """Return the text's ids, if they leave room for the one token that each model adds."""
    bert = sibling(engine, FILL)
    return runs.encode(bert.source, text, bert.generation.input_limit - 2, framed=False)


def through_gpt(engine: Engine, ids: list[int]) -> AnyTrace[Array]:
    """Return GPT's trace. The start token comes first, so row n of the logits guesses `ids[n]`."""
    gpt = sibling(engine, CONTINUE)
    return one_stack_pass(gpt, [*gpt.source.opening, *ids])


def through_bert(engine: Engine, ids: list[int]) -> AnyTrace[Array]:
    """Return BERT's trace, in which row n of the logits guesses `ids[n]`."""
    bert = sibling(engine, FILL)
    return one_stack_pass(bert, [*ids, *bert.source.closing])
