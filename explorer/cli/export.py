import sys
from argparse import Namespace

from explorer import tasks
from explorer.cli.models import load_to_read
from explorer.files.writing import check_replaceable, write_whole
from explorer.lesson.view import View
from explorer.running import any_shape, runs
from explorer.ui.exports import handout_file, is_handout


def main(arguments: Namespace) -> None:
    check_replaceable(arguments.out, is_handout)
    checkpoint = load_to_read(arguments.text, arguments.question, arguments.model)
    text = tasks.model_input(checkpoint, arguments.text, arguments.question)
    run = any_shape.run(checkpoint, text, runs.Settings(max_tokens=arguments.max_tokens))
    task = tasks.task_for(checkpoint, arguments.question)
    write_whole(arguments.out, handout_file(View(), task, run, arguments.lang))
    for notice in run.notices:
        print(notice, file=sys.stderr)
