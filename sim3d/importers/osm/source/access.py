"""Which kinds of vehicle may use a way, a lane or a turn, or pass a barrier."""

from collections.abc import Callable
from typing import NamedTuple

from sim3d.importers.osm.source.tags import Reading, length_m, weight_t
from sim3d.importers.road_graph.street import BUSES
from sim3d.network.vehicle_kinds import ALL_KINDS, BICYCLES, CARS, HEAVY, VEHICLE_KINDS

# For each kind, the keys that speak of it. The first that is tagged holds.
_MOTOR = ("motor_vehicle", "vehicle", "access")
MODES = (
    ("motorcar", *_MOTOR),
    ("motorcar", *_MOTOR),
    ("hgv", "goods", "motorcar", *_MOTOR),
    ("bus", "psv", "motorcar", *_MOTOR),
    ("bicycle", "vehicle", "access"),
)
_OPEN = {
    "yes",
    "permissive",
    "designated",
    "official",
    "discouraged",
    "unknown",
    "optional_sidepath",
}
_FOR_ACCESS = {"destination", "delivery", "customers"}
# By kind. A limit with a mode, such as `maxweight:bus`, is for that mode alone.
_SIZES: dict[str, tuple[Callable[[str], float | None], tuple[float, ...]]] = {
    "maxweight": (weight_t, (1.5, 2.2, 12.0, 18.0, 0.1)),
    "maxweightrating": (weight_t, (2.0, 2.8, 12.0, 18.0, 0.1)),
    "maxheight": (length_m, (1.5, 1.8, 3.4, 3.1, 1.5)),
    "maxwidth": (length_m, tuple(kind.width_m for kind in VEHICLE_KINDS)),
    "maxlength": (length_m, tuple(kind.length_m for kind in VEHICLE_KINDS)),
}
# Who passes a barrier that has no access tags. Any other sort lets only cyclists by.
_BARRIERS = {
    **dict.fromkeys(("no", "entrance", "arch", "kerb", "cattle_grid", "sally_port"), ALL_KINDS),
    **dict.fromkeys(("gate", "lift_gate", "swing_gate", "sliding_gate"), ALL_KINDS),
    **dict.fromkeys(("toll_booth", "border_control", "height_restrictor"), ALL_KINDS),
    **dict.fromkeys(("wall", "fence", "hedge", "ditch", "stile", "kissing_gate"), 0),
    **dict.fromkeys(("turnstile", "full-height_turnstile", "retaining_wall"), 0),
    "bus_trap": BUSES | BICYCLES,
    "sump_buster": HEAVY | BICYCLES,
}


class Access(NamedTuple):
    kinds: int
    for_access: int  # those of them that may not drive through


def access_of(reading: Reading, usual: int, direction: str = "") -> Access:
    """`usual` are those who may where no tag says. `direction` is forward, backward or neither."""
    kinds = for_access = 0
    for kind, modes in enumerate(MODES):
        values = set(reading.take(*directed(modes, direction)).replace(" ", "").split(";"))
        is_open = bool(values & {*_OPEN, "use_sidepath"}) or (values == {""} and usual >> kind & 1)
        if (is_open or values & _FOR_ACCESS) and _fits(reading, kind, direction):
            kinds |= 1 << kind
            for_access |= (not is_open) << kind
    return Access(kinds, for_access & ~BICYCLES)


def directed(keys: tuple[str, ...], direction: str) -> list[str]:
    """Each key, after the same for one direction."""
    return [each for key in keys for each in ([f"{key}:{direction}"] * bool(direction)) + [key]]


def _fits(reading: Reading, kind: int, direction: str) -> bool:
    limits = []
    for key, (parse, sizes) in _SIZES.items():
        keys = (*(f"{key}:{mode}" for mode in MODES[kind]), key, f"{key}:physical")
        limits.append((parse(reading.take(*directed(keys, direction))), sizes[kind]))
    return all(not limit or size <= limit for limit, size in limits)


def lane_access(reading: Reading, kinds: int, suffix: str) -> list[int]:
    """The kinds for each lane that the `:lanes` tags list, from left to right."""
    modes = dict.fromkeys(mode for own in (*MODES, ("hov",)) for mode in own)
    lists = {
        mode: text.split("|") for mode in modes if (text := reading.take(f"{mode}:lanes{suffix}"))
    }
    return [
        _lane_kinds(
            {mode: own[lane].strip() for mode, own in lists.items() if lane < len(own)}, kinds
        )
        for lane in range(max(map(len, lists.values()), default=0))
    ]


def _lane_kinds(values: dict[str, str], usual: int) -> int:
    """A lane that is designated for buses or shared cars bars others, unless they are named."""
    if "designated" in (values.get("bus"), values.get("psv"), values.get("hov")):
        usual = usual & BICYCLES | BUSES
        values = {"bus": "yes"} | values if values.get("psv") != "no" else values
    elif values.get("bicycle") == "designated":
        usual = BICYCLES
    said = [next(filter(None, map(values.get, modes)), None) for modes in MODES]
    return sum(
        (usual >> kind & 1 if own is None else own in _OPEN) << kind
        for kind, own in enumerate(said)
    )


def passing(reading: Reading) -> int:
    """The kinds that may pass a node."""
    usual = _BARRIERS.get(reading.take("barrier") or "no", BICYCLES)
    if reading.take("bollard") == "rising":
        usual |= BUSES
    kinds, for_access = access_of(reading, 0 if reading.take("locked") == "yes" else usual)
    return kinds & ~for_access


def kinds_called(mode: str) -> int:
    """Those that a restriction means by a word such as `hgv` or `psv`."""
    named = sum((mode in modes) << kind for kind, modes in enumerate(MODES))
    return CARS if mode == "motorcar" else named
