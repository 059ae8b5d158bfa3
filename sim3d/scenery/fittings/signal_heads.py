"""The heads that show an approach its signals, side by side."""

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.scenery.approaches import Approach
from sim3d.scenery.parts import Light

HEAD_PITCH_M = 0.78
FROM_THE_LEFT = {"left": -1, "right": 1}


def signals_of(approach: Approach) -> list[str]:
    return list(dict.fromkeys(each for line in approach.lines for each in line.signal.split()))


def turn_of(signal: str) -> str:
    """Such as "left", for a signal named junction:road:left. Empty if it is for a whole road."""
    return "".join(signal.split(":")[2:3])


def _head_model(signal: str, hand: int) -> str:
    """A signal for one turn has arrows for lamps."""
    turn = turn_of(signal)
    if turn == "back":
        turn += "_left" if hand > 0 else "_right"
    return f"signal_head_{turn}" if turn else "signal_head"


def row_of_heads(
    approach: Approach,
    signals: list[str],
    middle: Points,
    hung_m: float,
    pitch_m: float = HEAD_PITCH_M,
) -> list[Light]:
    """Each arrow is on the side that it points to."""

    def rank(signal: str) -> int:
        turn = turn_of(signal)
        return -2 * approach.hand if turn == "back" else FROM_THE_LEFT.get(turn, 0)

    step = -polyline.left_of(approach.post.direction) * pitch_m
    lights = []
    for index, signal in enumerate(sorted(signals, key=rank)):
        x, y = (middle + step * (index - (len(signals) - 1) / 2)).tolist()
        model = _head_model(signal, approach.hand)
        lights.append(Light(model, signal, x, y, approach.z, approach.facing, hung_m))
    return lights
