"""Gives routes the volumes that match the counts, and otherwise differ least from a first guess.

That is the fit of greatest entropy: each count scales all of its routes by one factor.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from sim3d.jit import Table

GIVE = 0.002  # of a count, against the guess. Counts that disagree share the error as the GEH does
MOST_STEPS = 1000
MOST_EXPONENT = 30.0
LEAST_PER_HOUR = 2.0  # on a route, unless a count needs it
THINNINGS = 3


def weigh(passes: csr_array, counted: Table, guess: Table, most_routes: int) -> Table:
    """`passes` says how often each route adds to each count. The lightest routes get nothing."""
    volumes = matched(passes, counted, guess)
    for left in reversed(range(THINNINGS)):
        is_kept = _worth_keeping(passes, volumes, LEAST_PER_HOUR / 2**left, most_routes << left)
        volumes = matched(passes, counted, volumes * is_kept)
    return volumes


def _worth_keeping(passes: csr_array, volumes: Table, least: float, most_routes: int) -> Table:
    """A light route stays if it is much of a small count."""
    totals = passes @ volumes
    shares = passes.multiply(1 / np.maximum(totals, 1e-9)[:, None]).max(axis=0).toarray().ravel()
    worth = volumes * np.maximum(1 / least, 5 * shares)
    is_kept = np.zeros(len(volumes), bool)
    is_kept[np.argsort(-worth, kind="stable")[:most_routes]] = True
    return is_kept & (worth >= 1)


def matched(passes: csr_array, counted: Table, guess: Table) -> Table:
    """Solves the dual, whose unknowns are the logarithms of the factors."""
    scales = 1 / np.sqrt(counted + 1)  # so that large counts and small converge alike
    counts_of = passes.T.tocsr()
    wanted = np.where(passes @ guess > 0, counted, 0)

    def volumes_for(scaled: Table) -> Table:
        return guess * np.exp(np.minimum(counts_of @ (scaled * scales), MOST_EXPONENT))

    def dual(scaled: Table) -> tuple[float, Table]:
        volumes = volumes_for(scaled)
        value = volumes.sum() - (wanted * scales * scaled).sum() + GIVE / 2 * (scaled**2).sum()
        return value, (passes @ volumes - wanted) * scales + GIVE * scaled

    options = {"maxiter": MOST_STEPS, "gtol": 0.005, "ftol": 0}
    solved = minimize(dual, np.zeros(len(counted)), jac=True, method="L-BFGS-B", options=options)
    return volumes_for(solved.x)
