from argparse import Namespace

from explorer import checkpoints


def main(arguments: Namespace) -> None:
    checkpoint = checkpoints.load(arguments.model)  # loading also proves that the download is whole
    print(f"{checkpoint.name} is ready for use offline, in {checkpoint.folder}")
