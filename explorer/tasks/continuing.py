"""Continuing a text, as GPT does. A chat is the same, with a template around the text."""

from dataclasses import replace

from explorer.checkpoints.vocabulary.chat import chatting
from explorer.model.description import Shape
from explorer.tasks.task import Field, Task

NEW_TOKENS = 30  # many such models never choose to stop

CONTINUE = Task(
    name="continue",
    fields=(Field("text", "text"),),
    default_model="bundled-gpt",
    longest_output=lambda _: NEW_TOKENS,
    shape=Shape.DECODER_ONLY,
    cleaned=str.strip,  # a word's token holds the space before it, so a final space would derail the next
    worded_as=("continue",),
)
CHAT = replace(
    CONTINUE,
    name="chat",
    default_model="HuggingFaceTB/SmolLM2-135M-Instruct",
    framed=chatting,
    worded_as=("chat", "continue"),
)
