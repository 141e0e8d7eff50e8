"""The two tiers of tests: a quick one by default, and everything with `--all`."""

import random

is_all = False  # set by conftest.py before any test file is read


def sample(cases, count):
    """All of a sweep's cases with `--all`. Otherwise `count` of them, in order, and the same each time."""
    cases = list(cases)
    if is_all or len(cases) <= count:
        return cases
    return [cases[place] for place in sorted(random.Random(0).sample(range(len(cases)), count))]
