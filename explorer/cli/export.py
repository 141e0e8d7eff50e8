import sys
from argparse import Namespace

from explorer import checkpoints, runs
from explorer.lesson.handout import handout
from explorer.lesson.scene import Scene
from explorer.lesson.view import View


def main(arguments: Namespace) -> None:
    run = runs.run(checkpoints.load(arguments.model), arguments.text)
    arguments.out.write_text(handout(Scene(View(), run, arguments.lang)), encoding="utf-8", errors="ignore")
    for notice in run.notices:
        print(notice, file=sys.stderr)
