"""Carries the rise and fall of counts within their hour over to the streams that are fitted."""

import numpy as np
from scipy.sparse import csr_array

from sim3d.importers.compass import Keys
from sim3d.importers.counts.junctions import Profile
from sim3d.importers.counts.streams import periods_of
from sim3d.importers.routes.weighing import matched
from sim3d.jit import Table

QUARTERS = 4


def rates_of(profile: Profile) -> Table:
    """The hourly rate of each quarter of the hour."""
    ends = np.linspace(0, 1, len(profile) + 1), np.linspace(0, 1, QUARTERS + 1)
    return np.diff(np.interp(ends[1], ends[0], np.cumsum([0, *profile]))) * QUARTERS


def by_period(passes: csr_array, counted: Table, hourly: Table) -> list[list[Keys]]:
    """For each route, its rate and times in each stretch. `counted` has a row of rates by count."""
    rates = np.tile(hourly[:, None], QUARTERS)
    if len(hourly) and np.ptp(counted, axis=1).any():
        rates = np.transpose([matched(passes, each, hourly) for each in counted.T]) + 1e-9
        rates *= (hourly / rates.mean(axis=1))[:, None]
    return [
        [
            {"per_hour": per_hour} | {key: time_s for key, time_s in period.items() if time_s}
            for period, (per_hour,) in periods_of(tuple(own))
        ]
        for own in (rates.round(1) / QUARTERS).tolist()
    ]
