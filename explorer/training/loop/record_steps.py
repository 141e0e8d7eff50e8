"""Which moments of a run go into the training record that the app's slider shows."""

from statistics import fmean

POINTS = 12
LOSS_POINTS = 200
ATTEMPT_TOKENS = 20  # early weights never stop by themselves


def is_snapshot_step(step: int) -> bool:
    """Return whether the step is one of 0, 25, 50, 75, 100, 150, 200, 300, 400, …"""
    return step == 0 or any(step % base == 0 and (step // base).bit_count() == 1 for base in (25, 75))


def spread(steps: list[int]) -> list[int]:
    """Return at most POINTS of the steps, with the first and the last, spread evenly on a log axis."""
    kept = list(steps)
    while len(kept) > POINTS:
        del kept[min(range(2, len(kept) - 1), key=lambda n: kept[n + 1] / kept[n - 1])]
    return kept


def loss_curve(losses: list[float], first_step: int, origin: int = 0) -> list[tuple[int, float]]:
    """Return the loss's means over stretches that grow with the distance from `origin`, the curve's start."""
    last = first_step + len(losses)
    steps = {origin + round((last - origin) ** (n / LOSS_POINTS)) for n in range(LOSS_POINTS + 1)}
    ends = sorted(step - first_step for step in steps if first_step < step <= last)
    return [
        (first_step + end, round(fmean(losses[start:end]), 4))
        for start, end in zip([0, *ends], ends, strict=False)
    ]
