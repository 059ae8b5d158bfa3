"""The colour of each state. States that feel alike share one, so that a legend stays short."""

import numpy as np
from numpy.typing import NDArray

GROUPS = {
    "going": (
        0x4CD787,
        "driving walking walking_to_stop leaving_door entering_door adapting walking_to_bench"
        " walking_to_car",
    ),
    "crossing or passing": (
        0x58B6FF,
        "crossing crossing_junction hurrying changing_lane going_round passing finishing_turn"
        " filtering passing_cyclist",
    ),
    "slowing or giving way": (
        0xFFC94A,
        "stopping_for_signal stopping_at_sign approaching_kerb queuing yielding checking_traffic"
        " detouring backing_off waiting_for_lane queuing_for_kerb waiting_for_companion"
        " joining_queue waiting_at_lane letting_in diverting creeping",
    ),
    "waiting at a signal or sign": (0xFF6459, "waiting_for_green waiting_at_sign waiting_for_walk"),
    "at a bus stop": (
        0xBE92FF,
        "waiting_for_bus giving_up_on_bus boarding riding alighting pulling_in opening_doors"
        " serving_stop closing_doors signalling pulling_out",
    ),
    "parking, delivering or resting": (
        0xC9A27E,
        "approaching_bay reversing_in parked waiting_to_pull_out leaving_bay delivering unloading"
        " sitting",
    ),
    "blocked or disabled": (0xFF4FC4, "blocked broken_down crashed waiting_to_restart"),
    "another state": (0xDDE3EA, ""),
}
COLOURS = {state: colour for colour, states in GROUPS.values() for state in states.split()}
OTHER = GROUPS["another state"][0]


def state_colour(state: str) -> int:
    return COLOURS.get(state, OTHER)


def state_colours(states: NDArray[np.str_]) -> NDArray[np.int64]:
    """Sorting twenty thousand strings would take ten times as long as sorting their sums."""
    letters = np.ascontiguousarray(states).view(np.uint32).reshape(-1, states.itemsize // 4)
    sums = letters @ (np.arange(1, letters.shape[1] + 1, dtype=np.uint32) ** 5 | 1)
    _, first, which = np.unique(sums, return_index=True, return_inverse=True)
    return np.array([state_colour(each) for each in states[first].tolist()], np.int64)[which]
