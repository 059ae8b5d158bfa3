"""Counts the trips that are still under way, since a mean of the finished ones flatters a jam."""

from typing import NamedTuple, Self

import numpy as np

from sim3d.engine.core.codes import Mode
from sim3d.engine.core.world import World
from sim3d.jit import NONE, Table
from sim3d.network.vehicle_kinds import BICYCLE, BUS
from sim3d.simulation.agents import is_parked, person_slots, present_vehicles
from sim3d.simulation.measures.totals import mean

ON_FOOT = len(Mode)  # after the vehicles' modes


def mean_with_overdue(total_s: float, count: float, so_far_s: Table, span_s: float) -> float | None:
    """Of `count` finished trips, and of the unfinished whose time so far is over their mean.

    The others could only pull it down. If none finished, those count that outlasted the span.
    """
    overdue = so_far_s[so_far_s > (total_s / count if count else span_s)]
    return mean(total_s + overdue.sum(), count + len(overdue), None)


class UnderWay(NamedTuple):
    """A row for each trip on the street. A role with a count is a fleet, which makes no trips."""

    mode: Table
    travel_s: Table
    delay_s: Table  # of a vehicle

    @classmethod
    def of(cls, world: World) -> Self:
        run, vehicles, people = world.run[0], present_vehicles(world), person_slots(world)
        can_end = (vehicles["stream"] != NONE) | (world.gates["exit_way"] != NONE).any()
        vehicles = _without_fleets(world, vehicles[can_end & ~is_parked(vehicles)])
        vehicles = vehicles[vehicles["trip"]["is_timed"]]
        people = _without_fleets(world, people[(people["id"] != NONE) & people["walk"]["is_whole"]])
        began = np.r_[vehicles["trip"]["entered_at"], people["walk"]["began_at"]]
        return cls(
            np.r_[_modes_of(vehicles["kind"]), np.full(len(people), ON_FOOT)],
            (run["tick"] - began) * run["dt"],
            np.r_[vehicles["trip"]["delay"], np.zeros(len(people))],
        )


def at_gates(world: World) -> tuple[Table, Table]:
    """By mode: how many wait to enter, and the seconds that all have waited since the start.

    A vehicle's kind is drawn as it enters, so those at a gate are shared by its mix.
    """
    streams, states = world.streams, world.stream_states
    kinds = _modes_of(np.arange(streams["mix"].shape[1]))
    driven = streams["mix"] @ np.eye(len(Mode))[kinds] * ~streams["is_people"][:, None]
    shares = np.c_[driven, streams["is_people"]]
    waited_s = states["gate_time"] + states["waiting_time"]
    return (states["arrived"] - states["entered"]) @ shares, waited_s @ shares


def _modes_of(kinds: Table) -> Table:
    return np.select([kinds == BICYCLE, kinds == BUS], [Mode.CYCLING, Mode.BUS], Mode.DRIVING)


def _without_fleets(world: World, agents: Table) -> Table:
    return agents[world.roles["count"][world.states["role"][agents["machine"]["state"]]] <= 0]
