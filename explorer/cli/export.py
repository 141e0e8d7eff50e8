import sys
from argparse import Namespace

from explorer import tasks
from explorer.cli.models import load_to_read
from explorer.files.writing import check_replaceable, write_whole
from explorer.lesson.request import check_has_lesson
from explorer.lesson.view import View
from explorer.running import runs
from explorer.ui.exports import handout_file, is_handout


def main(arguments: Namespace) -> None:
    check_replaceable(arguments.out, is_handout)
    checkpoint = load_to_read(arguments.text, arguments.question, arguments.model)
    check_has_lesson(checkpoint)
    text = tasks.model_input(checkpoint, arguments.text, arguments.question)
    run = runs.run(checkpoint, text, runs.Settings(max_tokens=arguments.max_tokens))
    task = tasks.TRANSLATE if arguments.question is None else tasks.QUESTION
    write_whole(arguments.out, handout_file(View(), task, run, arguments.lang))
    for notice in run.notices:
        print(notice, file=sys.stderr)
