"""The capacity of a roundabout's entry against the traffic that goes round, and people."""

import math

from sim3d.level import Level
from sim3d.study.validation.common import (
    ARMS,
    Result,
    cars,
    count_an_hour,
    crossroads,
    walkers,
    within,
)

# For each lane of the entry: its capacity on an empty ring, and how fast that falls with the flow.
ENTRY_LANES = {1: [(1380, 0.00102)], 2: [(1420, 0.00085), (1350, 0.00092)]}
CIRCULATING = {1: (300, 600, 850), 2: (600, 1300)}
PEOPLE_PER_HOUR, SPLITTER_ISLAND_M = 250, 2.0


def entry_capacity() -> list[Result]:
    """A saturated entry and one circulating stream, against HCM's curve for each lane."""
    results = []
    for lanes, flows in CIRCULATING.items():
        ring = {"control": "roundabout", "ring_lanes": lanes}
        for flow in flows:
            arrivals = [cars("south", 1600 * lanes), cars("west", flow)]
            hour = count_an_hour(
                crossroads(ring, None, dict.fromkeys(ARMS, lanes), arrivals=arrivals)
            )
            against = hour.flow_from("west")
            theory = sum(most * math.exp(-fall * against) for most, fall in ENTRY_LANES[lanes])
            name = f"Roundabout entry, {lanes} lane{'s' * (lanes > 1)}, against {flow} veh/h"
            results.append(within(0.15, name, hour.flow_from("south"), theory, "veh/h"))
    return results


def crossed_entry(circulating: float, people: float, island_m: float) -> Level:
    """The south entry is saturated, and has the only crosswalk."""
    return crossroads(
        {"control": "roundabout", "crosswalks": ["south"]},
        roads={arm: {"median_m": island_m} for arm in ARMS if island_m},
        arrivals=[cars("south", 1600), cars("west", circulating)],
        pedestrian_arrivals=walkers("west", "east", people) if people else [],
    )


def _pedestrian_factor(circulating: float, people: float) -> float:
    """HCM's, for one lane, over 101 people and up to 881 vehicles an hour."""
    with_people = 1119.5 - 0.715 * circulating - 0.644 * people + 0.00073 * circulating * people
    return with_people / (1068.6 - 0.654 * circulating)


def entry_through_people() -> list[Result]:
    """The share of its capacity that a one-lane entry keeps when 250 people an hour cross its arm
    by a 2 m splitter island, against HCM's pedestrian factor.
    """
    results = []
    for flow in (300, 600):
        free, crossed = (
            count_an_hour(crossed_entry(flow, people, SPLITTER_ISLAND_M))
            for people in (0, PEOPLE_PER_HOUR)
        )
        share = crossed.flow_from("south") / free.flow_from("south")
        theory = _pedestrian_factor(crossed.flow_from("west"), crossed.crossings["south"])
        name = f"Roundabout entry's share left by people, at {flow} veh/h"
        results.append(within(0.2, name, share, theory, ""))
    return results
