"""`python -m supplement.mean A B --out OUT` writes a copy of model A, with the mean of the models' weights.

They must come from one line of training. A fast run learns something new and forgets some of the old; the
mean of the models from before and after it often has both.
"""

import argparse
import shutil
from pathlib import Path

import safetensors.torch
import torch

WEIGHTS = "model.safetensors"


def write_mean(folders: list[Path], out: Path) -> None:
    models = [safetensors.torch.load_file(folder / WEIGHTS) for folder in folders]
    mean = {
        name: torch.stack([model[name].float() for model in models]).mean(0).to(tensor.dtype)
        for name, tensor in models[0].items()
    }
    shutil.copytree(folders[0], out, ignore=shutil.ignore_patterns("SHA256SUMS"))
    safetensors.torch.save_file(mean, out / WEIGHTS, metadata={"format": "pt"})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m supplement.mean", description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    write_mean(options.models, options.out)


if __name__ == "__main__":
    main()
