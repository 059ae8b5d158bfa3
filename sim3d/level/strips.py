"""A road's cross-section in full: from its shorthand, or with what its `section` leaves out."""

from itertools import pairwise
from typing import NamedTuple, NoReturn

from sim3d.level.road import TRAVELLED, WIDTHS_M, Road, StripType

LEAST_BESIDE_PARKING_M = 2.8  # in a narrower lane, a car that reverses in would swing out of it
_USUAL_KINDS = {"bus_lane": ("bus", "bicycle"), "cycle_lane": ("bicycle",)}
_CENTRAL = ("median", "turn_lane")


class FullStrip(NamedTuple):
    type: StripType
    width_m: float
    direction: int = 0  # 1 is forward, and -1 back
    kinds: tuple[str, ...] = ()  # empty for whatever fits
    speed_limit_kmh: float | None = None


Strips = tuple[FullStrip, ...]


class StripError(ValueError):
    def __init__(self, place: int, cause: str) -> None:
        super().__init__(cause)
        self.place = place


def strips_of(road: Road, drive: str, sidewalk_m: float) -> Strips:
    """From left to right, looking from `from` to `to`. Raises a ValueError that names the strip."""
    strips = _listed(road, sidewalk_m) if road.section else _from_shorthand(road, drive, sidewalk_m)
    try:
        strips = _with_directions(strips, 1 if drive == "right" else -1)
        _check_order(strips, 1 if drive == "right" else -1)
    except StripError as error:
        place = f".section[{error.place}]" if road.section else ""
        raise ValueError(f"{place}: the {strips[error.place].type} {error}") from None
    return strips


def _listed(road: Road, sidewalk_m: float) -> Strips:
    return tuple(
        FullStrip(
            each.type,
            each.width_m or (sidewalk_m if each.type == "sidewalk" else WIDTHS_M[each.type][1]),
            {"forward": 1, "back": -1, None: 0}[each.direction],
            tuple(each.kinds or _USUAL_KINDS.get(each.type, ())),
            each.speed_limit_kmh,
        )
        for each in road.section or ()
    )


def _from_shorthand(road: Road, drive: str, sidewalk_m: float) -> Strips:
    """`drive` names the side of the forward traffic."""

    def half(side: str) -> list[FullStrip]:  # from the middle outward
        way = 1 if road.one_way or side == drive else -1
        lanes = road.lanes if side == drive else (road.back_lanes or road.lanes) * (way < 0)
        has = {key: getattr(road, key) in ("both", side) for key in _BY_SIDE}
        cycling = [_usual("cycle_lane", way)] * has["bike_lanes"]
        parking = [_usual("parking")] * has["parking"]
        buffer = [FullStrip("buffer", road.bike_buffer_m)] * bool(road.bike_buffer_m and cycling)
        walked_m = getattr(road, f"{side}_sidewalk_m") or sidewalk_m
        return [
            *[FullStrip("lane", road.lane_width_m, way)] * lanes,
            *[_usual("bus_lane", way)] * has["bus_lanes"],
            *([*parking, *buffer, *cycling] if buffer else [*cycling, *parking]),
            *[FullStrip("verge", road.verge_m), FullStrip("sidewalk", walked_m)] * has["sidewalks"],
        ]

    median = [FullStrip("median", road.median_m)] * bool(road.median_m)
    turning = [FullStrip("turn_lane", road.lane_width_m)] * road.turn_lane
    return (*half("left")[::-1], *median, *turning, *half("right"))


_BY_SIDE = ("bike_lanes", "bus_lanes", "parking", "sidewalks")


def _usual(strip: StripType, direction: int = 0) -> FullStrip:
    return FullStrip(strip, WIDTHS_M[strip][1], direction, _USUAL_KINDS.get(strip, ()))


def _with_directions(strips: Strips, hand: int) -> Strips:
    """A lane that names none runs with its side of the road."""
    travelled = [at for at, each in enumerate(strips) if each.type in TRAVELLED]
    if not travelled:
        raise StripError(0, "has no lane beside it; a way for people alone is a footpath")
    unsaid = [at for at in travelled if not strips[at].direction]
    if not unsaid:
        return strips
    lanes = [at for at in travelled if strips[at].type == "lane"] or travelled
    middles = [at for at, each in enumerate(strips) if each.type in _CENTRAL]
    ways = {at: strips[at].direction for at in lanes}
    for at in (at for at in lanes if not ways[at]):
        if not middles and len(lanes) % 2:
            raise StripError(at, "needs a direction, as the lanes cannot be shared out evenly")
        ways[at] = hand if at >= (middles or lanes[len(lanes) // 2 :])[0] else -hand
    return tuple(
        each._replace(direction=ways[min(ways, key=lambda lane: abs(lane - at))])
        if at in unsaid
        else each
        for at, each in enumerate(strips)
    )


def _check_order(strips: Strips, hand: int) -> None:
    travelled = [at for at, each in enumerate(strips) if each.direction]
    for left, right in pairwise(travelled):
        if strips[left].direction * hand > strips[right].direction * hand:
            side = "right" if hand > 0 else "left"
            raise StripError(right, f"is on the wrong side of oncoming traffic, which keeps {side}")
    for at, each in enumerate(strips):
        ways = [
            {s.direction for s in side if s.direction} for side in (strips[:at], strips[at + 1 :])
        ]
        if each.type in ("sidewalk", "verge"):
            _check_roadside(strips, at)
        elif each.type in _CENTRAL:
            _check_central(strips, at, ways)
        elif each.type == "parking":
            _check_parking(strips, at)
        elif each.type == "buffer" and not all(ways):
            raise StripError(at, "must lie between two lanes")
        elif each.type != "lane":
            _check_not_among_lanes(strips, at)


def _check_roadside(strips: Strips, at: int) -> None:
    if strips[at].type == "sidewalk" and at not in (0, len(strips) - 1):
        raise StripError(at, "must be the first strip or the last")
    is_by_sidewalk = any(strips[end].type == "sidewalk" for end in _ends_beside(strips, at))
    if strips[at].type == "verge" and not is_by_sidewalk:
        raise StripError(at, "must lie between a sidewalk and the kerb")


def _ends_beside(strips: Strips, at: int) -> list[int]:
    return [end for end in (0, len(strips) - 1) if abs(end - at) == 1]


def _check_central(strips: Strips, at: int, ways: list[set[int]]) -> None:
    if any(len(side) != 1 for side in ways) or ways[0] == ways[1]:
        raise StripError(at, "must lie between the two directions")
    if any(each.type in _CENTRAL for each in strips[:at]):
        raise StripError(at, "is a second one; a road has one median or one turn_lane")
    if strips[at].type == "turn_lane" and {strips[at - 1].type, strips[at + 1].type} != {"lane"}:
        raise StripError(at, "needs a lane on each side of it")


def _check_not_among_lanes(strips: Strips, at: int) -> None:
    sides = strips[:at], strips[at + 1 :]
    left, right = ({each.direction for each in side if each.type == "lane"} for side in sides)
    if left & right:
        raise StripError(at, "parts two lanes of one direction; put it to one side of them")


def _check_parking(strips: Strips, at: int) -> None:
    def refuse(cause: str) -> NoReturn:
        raise StripError(at, cause)

    inward = [side for side in (strips[:at][::-1], strips[at + 1 :]) if _has_lane(side)]
    if len(inward) != 1:
        refuse("must lie outside the lanes" if inward else "needs a lane for cars beside it")
    reach = [each.type for each in inward[0]].index("lane")
    crossed, lane = inward[0][:reach], inward[0][reach]
    if len(crossed) > 1 or any(each.direction != lane.direction for each in crossed):
        refuse("can be reached over one cycle_lane or bus_lane of the same direction, at most")
    if lane.width_m < LEAST_BESIDE_PARKING_M:
        refuse(f"needs a lane of {LEAST_BESIDE_PARKING_M:g} m to reverse in from")
    if lane.kinds and "car" not in lane.kinds:
        refuse("lies beside a lane that bars cars")


def _has_lane(strips: Strips) -> bool:
    return any(each.type == "lane" for each in strips)
