"""The two tiers of tests: a quick one by default, and everything with `--all`."""

import random

is_all = False  # set by conftest.py before any test file is read


def sample(cases, count):
    """All of a sweep's cases with `--all`. Otherwise `count` of them: the first, and a fixed draw."""
    cases = list(cases)
    if is_all or len(cases) <= count:
        return cases
    drawn = random.Random(0).sample(range(1, len(cases)), count - 1)
    return [cases[place] for place in sorted([0, *drawn])]


def how_many(in_all, quick):
    """The number of random cases that a property test tries in this tier."""
    return in_all if is_all else quick
