"""The tasks that a checkpoint declares, each with the wording that the model was taught."""

import re
from collections.abc import Mapping
from pathlib import Path

from explorer.checkpoints.reader import Reader, Stored
from explorer.checkpoints.vocabulary.chat import read_template
from explorer.errors import Problem

PLACEHOLDERS = ("{question}", "{passage}")


def read_tasks(folder: Path, reader: Reader, stored: Stored) -> Mapping[str, str]:
    """Return each task's prompt, for `str.format`. A question prompt in config.json comes first."""
    declared = stored.get("task_specific_params") or {}
    if "toy" in declared:
        return {str(declared["toy"]["name"]): "{text}"}
    tasks: dict[str, str] = dict(reader.tasks(stored).items())
    if "continue" in tasks and read_template(folder):
        tasks["chat"] = "{text}"  # the template holds special tokens, so it is the tokenizer's to add
    prompt = (declared.get("question") or {}).get("prompt")
    if prompt is None:
        return tasks
    tasks.pop("question", None)
    return {"question": _as_template(prompt), **tasks}


def _as_template(prompt: object) -> str:
    """Return a stored prompt for `str.format`, with every brace but the two placeholders' escaped."""
    if not isinstance(prompt, str) or not all(placeholder in prompt for placeholder in PLACEHOLDERS):
        raise Problem("bad_prompt", placeholders=", ".join(PLACEHOLDERS))
    parts = re.split(f"({'|'.join(map(re.escape, PLACEHOLDERS))})", prompt)
    return "".join(p if p in PLACEHOLDERS else p.replace("{", "{{").replace("}", "}}") for p in parts)
