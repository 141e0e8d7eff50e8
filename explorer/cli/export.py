import sys
from argparse import Namespace

from explorer import checkpoints
from explorer.lesson.scene import Scene
from explorer.lesson.view import View
from explorer.running import runs
from explorer.ui.handout import handout


def main(arguments: Namespace) -> None:
    run = runs.run(checkpoints.load(arguments.model), arguments.text)
    arguments.out.write_text(handout(Scene(View(), run, arguments.lang)), encoding="utf-8", errors="ignore")
    for notice in run.notices:
        print(notice, file=sys.stderr)
