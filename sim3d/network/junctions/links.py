"""The ways from one lane to another across a single node."""

from typing import NamedTuple

from sim3d.network.junctions.nodes import Node
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.rows import Side


class Exit(NamedTuple):
    leg: Leg
    side: Side


class Link(NamedTuple):
    """From a lane that comes in to a lane that goes out, at one node."""

    node: Node
    entry: Leg
    entry_lane: int
    exit: Leg
    exit_lane: int
    side: Side
    is_merge: bool  # its own lane ends, so it joins its neighbour's
    kinds: int
    is_optional: bool  # a U-turn that nobody asked for, so it is dropped if it does not fit
    is_spare: bool = False  # into a lane that the usual turns leave out; dropped likewise
    is_for_cars: bool = False  # a U-turn that trucks and buses need not make

    @property
    def ring_lane(self) -> int:
        """0 for a roundabout's outer lane, and 1 for its inner one."""
        has_two = self.entry.spec is not None and self.entry.spec.ring_lanes == 2
        is_inner = self.entry_lane in self.entry.general_lanes[1:]
        goes_far = self.side >= Side.ACROSS or (self.side == Side.STRAIGHT and is_inner)
        return int(has_two and goes_far and self.entry.lanes[self.entry_lane].is_general)
