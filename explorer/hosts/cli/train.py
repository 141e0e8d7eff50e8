import dataclasses
import errno
import sys
from argparse import Namespace

from explorer.checkpoints import folder_of
from explorer.checkpoints.record import Point
from explorer.errors import Problem
from explorer.files.tables import Layout
from explorer.training.job import Job
from explorer.training.loop.locking import claimed
from explorer.training.loop.state_folder import StateFolder
from explorer.training.request import TrainingRequest
from explorer.training.settings import Settings

NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


def main(arguments: Namespace) -> None:
    given = {field.name: getattr(arguments, field.name) for field in dataclasses.fields(Settings)}
    out = arguments.out.resolve()
    request = TrainingRequest(
        examples=arguments.examples,
        out=out,
        state=arguments.state or out.parent / f"{out.name}.state",
        task=arguments.task,
        dev=arguments.dev,
        watch=arguments.watch,
        start_from=folder_of(str(arguments.start_from)) if arguments.start_from else None,
        teacher=folder_of(str(arguments.teacher)) if arguments.teacher else None,
        layout=Layout(arguments.columns, arguments.header),
        only_export=arguments.export,
        settings={name: value for name, value in given.items() if value is not None},
    )
    for point in _run(request):
        if point["dev"]:
            scores = (f"{name} {score}" for name, score in point["dev"].items())
            print(f"step {point['step']}", *scores, sep="\t")
    print(f"Wrote {arguments.out}")


def _run(request: TrainingRequest) -> list[Point]:
    """Train and export. Return the points that this run added to the record."""
    state_folder = StateFolder(request.state)
    try:
        with claimed(request.out, request.state, request.only_export):
            job = Job(request)
            if not request.only_export:
                job.train()
            inherited = {point["step"] for point in job.recorder.earlier["points"]}
            return [point for point in job.export()["points"] if point["step"] not in inherited]
    except KeyboardInterrupt:
        print(Problem("stopped", saved=state_folder.what_is_saved()), file=sys.stderr)
        raise
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise Problem("disk_full", reason=error.strerror, saved=state_folder.what_is_saved()) from error
