"""A soak runs on few seeds, and on all of them with `--all-seeds`."""

import pytest


def first_of(cases, few=1):
    """For `parametrize`: the cases, of which all but the first few are extra."""
    return [
        pytest.param(case, marks=[pytest.mark.extra_seed] * (number >= few))
        for number, case in enumerate(cases)
    ]
