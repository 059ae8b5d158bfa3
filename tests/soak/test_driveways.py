"""Random streets with a driveway on every side of every road, checked by the auditor."""

import random
import re

import pytest

from sim3d import LevelError, Simulation
from sim3d.level.reading import level_from_document
from sim3d.network import build_network
from sim3d.recording import record
from tests.auditor import Run, audit
from tests.random_streets import random_streets
from tests.seeds import first_of

ARRIVALS_S, DRAINING_S = 400, 500

pytestmark = pytest.mark.soak


def with_driveways(seed, per_hour=1200):
    """A level of trips between driveways and other gates; or None if its streets are refused."""
    document, dice = random_streets(seed) | {"arrivals": []}, random.Random(seed)
    document["population"]["vehicles"] = 0
    try:
        network = build_network(level_from_document(document, "streets"))
    except LevelError:
        return None
    centres = {street.name: street.centre for street in network.layout.streets}
    for (road, towards), way in zip(network.ways, network.tables.ways, strict=True):
        for name in (f"{road}_{towards}_{n}" for n in range(2 * bool(way["lane_count"]))):
            first, last = (centres[road][dice.randrange(len(centres[road]))] for _ in "12")
            at = first + (last - first) * dice.random() * (len(centres[road]) == 2)
            document["gates"][name] = {"road": road, "towards": towards, "at": at.tolist()}
    streams = [_trip(document, network, dice) for _ in range(40)]
    rates = {"per_hour": per_hour / len(streams), "until_s": ARRIVALS_S}
    document["arrivals"] = [stream | rates for stream in streams]
    while True:
        try:
            return Simulation(level_from_document(document, f"seed {seed}"), seed)
        except LevelError as error:
            del document["arrivals"][int(re.search(r"arrivals\[(\d+)\]", str(error))[1])]


def _trip(document, network, dice):
    """Between any two gates, or along a random drive from one driveway to another."""
    gates, tables = document["gates"], network.tables
    if dice.random() < 0.4:
        return {"gate": dice.choice([*gates]), "to": dice.choice([*gates])}
    ways = [dice.choice(tables.lanes["way"])]
    for _ in range(dice.randrange(6)):
        onward = tables.movements["to_way"][tables.movements["from_way"] == ways[-1]]
        ways += [dice.choice(onward)] if len(onward) else []
    start, end = ("{}_{}_{}".format(*network.ways[ways[at]], dice.randrange(2)) for at in (0, -1))
    return {"gate": start, "to": end, "route": [network.ways[way][0] for way in ways]}


@pytest.mark.parametrize("first_seed", first_of(range(0, 100, 5)))
def test_every_trip_between_driveways_is_made_without_a_fault(tmp_path, first_seed):
    simulations = list(filter(None, map(with_driveways, range(first_seed, first_seed + 5))))
    assert simulations
    for simulation in simulations:
        summary = record(simulation, ARRIVALS_S + DRAINING_S, tmp_path)
        assert audit(Run(tmp_path), 400)["faults"] == {}
        assert summary["trips_failed"] == summary["collisions"] == 0
        assert summary["vehicles_waiting"] == 0 < summary["trips_completed"]
