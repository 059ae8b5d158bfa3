"""A road's strips, placed across it as seen from one end. Traffic that comes in is on the left."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from sim3d.level.road import WIDTHS_M
from sim3d.network.vehicle_kinds import BICYCLES, CAR, VEHICLE_KINDS

LANE_WIDTH_M = WIDTHS_M["lane"][1]
VERGE_M = WIDTHS_M["verge"][1]
GUTTER_M = 0.3  # along each kerb
LANE_SLACK_M = 0.25  # a lane is at least this much wider than any kind that may use it
LEAST_REFUGE_M = 1.8
RIDING_M, CYCLE_RIDING_M = 0.75, 0.4  # from a cyclist to the kerb-side edge of their lane
FILTERING_M = 0.6  # how much nearer to the kerb they ride, to get past a queue
IN, OUT = -1, 1
_BARRIERS = ("buffer", "parking", "median")


class Band(NamedTuple):
    """One strip of the roadway. Besides a level's types, there is a slip lane's "island"."""

    type: str
    width_m: float
    direction: int = 0
    kinds: int = 0  # that may travel on it
    speed_limit_mps: float = 0.0
    pocket_m: float = 0.0  # 0 for a lane that is open all the way
    is_slip: bool = False
    left_m: float = 0.0  # from the centre line to its middle

    @property
    def is_general(self) -> bool:
        """Whether it is for all traffic, and not reserved."""
        return bool(self.kinds >> CAR & 1)

    @property
    def riding_m(self) -> float:
        """How far a cyclist keeps to the left of its middle."""
        from_edge_m = CYCLE_RIDING_M if self.type == "cycle_lane" else RIDING_M
        return min(from_edge_m - self.width_m / 2, 0.0)

    @property
    def edges_m(self) -> tuple[float, float]:
        """The left one, and the right one."""
        return self.left_m + self.width_m / 2, self.left_m - self.width_m / 2


class Roadside(NamedTuple):
    """Corners leave room for the level's usual sidewalk even where there is none."""

    is_walked: bool
    verge_m: float
    sidewalk_m: float

    @property
    def depth_m(self) -> float:
        return self.verge_m + self.sidewalk_m

    @property
    def middle_m(self) -> float:
        return self.verge_m + self.sidewalk_m / 2


@dataclass(frozen=True, eq=False)
class CrossSection:
    """Equal sections are one object, so they compare and hash quickly."""

    bands: tuple[Band, ...]  # from left to right
    left: Roadside
    right: Roadside
    uses_turn_lane: bool  # for traffic that comes in

    @cached_property
    def shape_key(self) -> "CrossSection":
        """The same, without the speed limits and pocket lengths, which shape no junction."""
        plain = (b._replace(speed_limit_mps=0, pocket_m=bool(b.pocket_m)) for b in self.bands)
        return cross_section(tuple(plain), self.left, self.right, self.uses_turn_lane)

    @cached_property
    def half_width_m(self) -> float:
        return self.bands[0].edges_m[0] + GUTTER_M

    @cached_property
    def lanes(self) -> tuple[Band, ...]:
        """Those that come in, from the kerb."""
        return tuple(
            band
            for band in self.bands
            if band.kinds
            and (band.direction == IN or (band.type == "turn_lane" and self.uses_turn_lane))
        )

    @cached_property
    def centre(self) -> Band | None:
        """The widest strip between the two directions, if there is any."""
        ways = [band.direction for band in self.bands]
        if IN not in ways or OUT not in ways:
            return None
        between = self.bands[len(ways) - ways[::-1].index(IN) : ways.index(OUT)]
        return max(between, key=lambda band: band.width_m, default=None)

    @cached_property
    def median_m(self) -> float:
        return self.centre.width_m if self.centre and self.centre.type == "median" else 0.0

    @cached_property
    def slip_island(self) -> Band | None:
        """The island beside the slip lane of the traffic that comes in, if there is one."""
        return next((b for b in self.bands if (b.type, b.direction) == ("island", IN)), None)

    def parking_m(self, side: int) -> float:
        """The width of the parking along the left kerb (1) or the right (-1)."""
        band = self.bands[0 if side > 0 else -1]
        return band.width_m if band.type == "parking" else 0.0

    def between(self, first: Band, second: Band) -> tuple[Band, ...]:
        start, end = sorted(map(self.bands.index, (first, second)))
        return self.bands[start + 1 : end]

    def are_neighbours(self, first: Band, second: Band) -> bool:
        """Whether a vehicle can move from one to the other."""
        return not any(band.type in _BARRIERS for band in self.between(first, second))

    def is_by_parking(self, lane: Band) -> bool:
        place = self.bands.index(lane)
        return any(band.type == "parking" for band in self.bands[max(place - 1, 0) : place + 2])

    def lets_cyclists_filter(self, lane: Band) -> bool:
        return lane is self.bands[0] and lane.kinds & BICYCLES != 0 and lane.kinds != BICYCLES


def cross_section(
    bands: tuple[Band, ...], left: Roadside, right: Roadside, uses_turn_lane: bool
) -> CrossSection:
    return _interned(_placed(bands), left, right, uses_turn_lane)


_interned = cache(CrossSection)


@cache
def _placed(bands: tuple[Band, ...]) -> tuple[Band, ...]:
    """Side by side, with the centre line midway between the kerbs."""
    edge_m, placed = sum(band.width_m for band in bands) / 2, []
    for band in bands:
        placed.append(band._replace(left_m=round(edge_m - band.width_m / 2, 9)))
        edge_m -= band.width_m
    return tuple(placed)


@cache
def turned_round(bands: tuple[Band, ...]) -> tuple[Band, ...]:
    return tuple(band._replace(direction=-band.direction) for band in reversed(bands))


def kinds_fitting(width_m: float) -> int:
    fits = (kind.width_m + LANE_SLACK_M <= width_m + 1e-9 for kind in VEHICLE_KINDS)
    return sum(is_fit << index for index, is_fit in enumerate(fits))
