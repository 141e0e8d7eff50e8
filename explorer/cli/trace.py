import sys
from argparse import Namespace

from explorer import checkpoints
from explorer.files.writing import check_replaceable, write_whole
from explorer.running import any_shape, runs, switches
from explorer.running.archive import as_npz, is_trace


def main(arguments: Namespace) -> None:
    off = switches.parse(arguments.off)
    settings = runs.Settings(off=off, target=arguments.target, max_tokens=arguments.max_tokens)
    check_replaceable(arguments.out, is_trace)
    run = any_shape.run(checkpoints.load(arguments.model), arguments.text, settings)
    write_whole(arguments.out, as_npz(run))
    for notice in run.notices:
        print(notice, file=sys.stderr)
    print(run.text)
