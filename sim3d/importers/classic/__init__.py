"""Makes a level of a classic parameter file: one signalised crossroads in 18 lines."""

import math
from pathlib import Path

from sim3d.errors import listed
from sim3d.importers import compass
from sim3d.importers.classic.reading import (
    AXES,
    MIX_KEYS,
    SECTIONS,
    TIME,
    TURN_KEYS,
    read_parameters,
)
from sim3d.importers.compass import BOUNDS, COMES_FROM, SIDES, Arm, Keys, road_on
from sim3d.importers.writing import Imported, table
from sim3d.network.junctions.shaping import MIN_LANE_M
from sim3d.network.signals.timing import YELLOW_BRAKING_MPS2

SECTION_M = 2.5
MIN_SECTIONS = math.ceil(MIN_LANE_M / SECTION_M)
MIN_INTERVAL_S = 2.0  # in less, nobody pulls away at a green or stops for a yellow
MAX_SPEED_KMH = 50
SPEED_STEP_KMH = 5
TOP_SPEED_SHARE = 1.05  # of the limit, for the fastest drivers
# The green that a vehicle uses. One that turns across traffic holds up the lane while it waits.
GREEN_USED_S = {"straight": 2.25, "kerb": 3.0, "across": 10.0}
TRIAL_ARM_M = 100.0
AXIS_OF = {"west": "east_west", "east": "east_west", "south": "north_south", "north": "north_south"}

Values = dict[str, float]


def import_classic(path: Path, *, drive: str = "right") -> Imported:
    values, notes = read_parameters(path)
    notes += _adjust(values)
    trial = compass.trial_network(_body(values, drive), str(path))
    line_m = max(max(map(abs, line.middle)) for line in trial.layout.stop_lines)
    all_red_s = float(trial.tables.phases["all_red"][0])
    approach_m = values[SECTIONS] * SECTION_M
    notes = [
        f"A crossroads with approaches of {approach_m:g} m, east-west green first, for "
        f"{values[TIME]:.10g} s.",
        *notes,
        f"The speed limit is {_safe_speed_kmh(values)} km/h, at which a yellow of "
        f"{_shortest_yellow_s(values):g} s is safe.",
        f"Each yellow is followed by {all_red_s:.1f} s of all-red, for the junction to clear.",
        *_overloads(values, drive, all_red_s),
    ]
    body = _body(values, drive, line_m + approach_m)
    return Imported.of_lines(f"Crossroads from {path.name}", notes, body)


def _adjust(values: Values) -> list[str]:
    """Raise the values that real vehicles cannot work with, and say so."""
    notes = []
    if values[SECTIONS] < MIN_SECTIONS:
        notes.append(
            f"The road was lengthened from {values[SECTIONS]:g} to {MIN_SECTIONS} sections, the "
            "least that holds the longest vehicle."
        )
        values[SECTIONS] = MIN_SECTIONS
    for key in (f"{colour}_{axis}" for colour in ("green", "yellow") for axis in AXES):
        if values[key] < MIN_INTERVAL_S:
            notes.append(
                f"{key} was lengthened from {values[key]:g} to {MIN_INTERVAL_S:g} s, the least in "
                "which drivers can react."
            )
            values[key] = MIN_INTERVAL_S
    return notes


def _shortest_yellow_s(values: Values) -> float:
    return min(values[f"yellow_{axis}"] for axis in AXES)


def _safe_speed_kmh(values: Values) -> int:
    """The signal's own rule for a yellow, turned round: a second to react, and then braking."""
    speed_kmh = (_shortest_yellow_s(values) - 1) * 2 * YELLOW_BRAKING_MPS2 * 3.6 / TOP_SPEED_SHARE
    return min(int(speed_kmh // SPEED_STEP_KMH) * SPEED_STEP_KMH, MAX_SPEED_KMH)


def _overloads(values: Values, drive: str, all_red_s: float) -> list[str]:
    cycle_s = sum(values[f"green_{axis}"] + values[f"yellow_{axis}"] + all_red_s for axis in AXES)
    left, right = ("across", "kerb") if drive == "right" else ("kerb", "across")
    roles = {"left": left, "straight": "straight", "right": right}
    used_s = sum(
        share * turning * GREEN_USED_S[roles[turn]]
        for kind, share in _mix(values).items()
        for turn, turning in _turns(values, kind).items()
    )
    overloaded = [
        bound
        for code, bound in BOUNDS.items()
        if values[f"prob_new_vehicle_{bound}"] * cycle_s * used_s
        > values[f"green_{AXIS_OF[COMES_FROM[code]]}"]
    ]
    if not overloaded:
        return []
    return [f"More arrive {listed(overloaded)} than the green serves; the rest wait off the road."]


def _body(values: Values, drive: str, arm_m: float = TRIAL_ARM_M) -> list[str]:
    settings = {"drive": drive, "speed_limit_kmh": _safe_speed_kmh(values), "run_s": values[TIME]}
    signal: Keys = {
        "crosswalks": [],
        "first_green": road_on("west"),
        "greens_s": {road_on(side): values[f"green_{AXIS_OF[side]}"] for side in SIDES},
        "yellows_s": {road_on(side): values[f"yellow_{AXIS_OF[side]}"] for side in SIDES},
    }
    return [
        *table("settings", settings),
        *table("population", {"mix": _mix(values)}),
        *compass.crossroads(dict.fromkeys(SIDES, Arm(arm_m)), signal),
        *(line for code in BOUNDS for line in _arrivals(values, code)),
    ]


def _arrivals(values: Values, code: str) -> list[str]:
    chance = values[f"prob_new_vehicle_{BOUNDS[code]}"]
    keys: Keys = {"gate": COMES_FROM[code], "per_hour": chance * 3600, "each_second": True}
    keys |= {f"turns_by_kind.{kind}": _turns(values, kind) for kind in TURN_KEYS}
    _, header, *rows = table("[arrivals]", keys)
    return ["", f"{header} # {BOUNDS[code]}: a chance of {chance:g} each second", *rows]


def _mix(values: Values) -> dict[str, float]:
    cars, suvs = (values[key] for key in MIX_KEYS)
    return {"car": cars, "suv": suvs, "truck": _left_over(cars, suvs)}


def _turns(values: Values, kind: str) -> dict[str, float]:
    left, right = (values[TURN_KEYS[kind][side]] for side in ("left", "right"))
    return {"left": left, "straight": _left_over(left, right), "right": right}


def _left_over(first: float, second: float) -> float:
    return max(0.0, round(1 - first - second, 9))
