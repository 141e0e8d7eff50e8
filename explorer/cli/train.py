import dataclasses
from argparse import Namespace

from explorer.errors import Problem
from explorer.training.job import Job, Request
from explorer.training.recipe import Recipe


def main(arguments: Namespace) -> None:
    given = {field.name: getattr(arguments, field.name) for field in dataclasses.fields(Recipe)}
    out = arguments.out.resolve()
    state = arguments.state or out.with_name(f"{out.name}.state")
    if arguments.export and not state.is_dir():
        raise Problem("no_folder", folder=state)
    settings = {name: value for name, value in given.items() if value is not None}
    job = Job(
        Request(arguments.pairs, out, state, arguments.dev, arguments.watch, arguments.start_from, settings)
    )
    if not arguments.export:
        job.train()
    for point in job.export()["points"]:
        if point["dev"]:
            print(
                f"step {point['step']}",
                *(f"{name} {score}" for name, score in point["dev"].items()),
                sep="\t",
            )
    print(f"Wrote {arguments.out}")
