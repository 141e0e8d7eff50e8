import sys
from argparse import Namespace
from collections import deque
from functools import partial

from tqdm import tqdm

from explorer import tasks
from explorer.cli.models import load_to_read
from explorer.files.writing import check_replaceable, write_whole
from explorer.lab.learning import learning
from explorer.lab.moment import Moment
from explorer.lab.plan import Plan
from explorer.lesson import homework, request
from explorer.lesson.view import View
from explorer.running import any_shape, runs
from explorer.ui.exports import handout_file, is_handout
from explorer.ui.worksheets import is_of_kind, worksheet_file


def main(arguments: Namespace) -> None:
    kind, lang = arguments.kind, arguments.lang
    check_replaceable(arguments.out, is_handout if kind == "handout" else partial(is_of_kind, kind))
    checkpoint = load_to_read(arguments.text, arguments.question, arguments.model)
    text = tasks.model_input(checkpoint, arguments.text, arguments.question)
    task = tasks.task_for(checkpoint, arguments.question)
    settings = runs.Settings(max_tokens=arguments.max_tokens)
    if kind != "handout" and not arguments.max_tokens:  # students will check it against the page
        settings = request.plain_settings(task, checkpoint, text)
    run = any_shape.run(checkpoint, text, settings)
    if kind == "handout":
        data = handout_file(View(), task, run, lang)
    else:
        data = worksheet_file(task, run, lang, _trained() if kind == "key" and run.steps else None)
    write_whole(arguments.out, data)
    for notice in run.notices:
        print(notice, file=sys.stderr)


def _trained() -> dict[Plan, Moment]:
    plans = [row.plan for row in homework.lab_rows("en")]
    return {
        plan: deque(learning(plan), 1)[0] for plan in tqdm(plans, "Training the lab's runs", disable=None)
    }
