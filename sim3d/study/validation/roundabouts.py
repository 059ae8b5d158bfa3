"""The capacity of a roundabout's entry against the traffic that goes round."""

import math

from sim3d.study.validation.common import ARMS, Result, cars, count_an_hour, crossroads, within

# For each lane of the entry: its capacity on an empty ring, and how fast that falls with the flow.
ENTRY_LANES = {1: [(1380, 0.00102)], 2: [(1420, 0.00085), (1350, 0.00092)]}
CIRCULATING = {1: (300, 600, 850), 2: (600, 1300)}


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
