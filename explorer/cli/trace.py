import sys
from argparse import Namespace

from explorer import checkpoints
from explorer.running import runs, switches
from explorer.running.archive import as_npz


def main(arguments: Namespace) -> None:
    settings = runs.Settings(switches.parse(arguments.off), arguments.target)
    run = runs.run(checkpoints.load(arguments.model), arguments.text, settings)
    arguments.out.write_bytes(as_npz(run))
    for notice in run.notices:
        print(notice, file=sys.stderr)
    print(run.text)
