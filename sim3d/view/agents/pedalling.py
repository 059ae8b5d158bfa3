"""A cyclist's legs, bent to follow the pedals. Places are metres ahead and up."""

import numpy as np

from sim3d.view.render.instances import Rows
from sim3d.view.render.mesh import Floats

SADDLE, AXLE = (-0.22, 0.92), (-0.05, 0.3)  # where the hips and the cranks turn
THIGH_M, SHIN_M, CRANK_M = 0.42, 0.44, 0.16
# How the model holds its legs, in radians forward from straight down.
THIGH_AT_REST, SHIN_AT_REST = 0.98, -0.45
TURN_OF_PEDALS_M = 4.4
FOOT_DOWN_BELOW_MPS = 0.7
FOOT_DOWN = -0.6, (-0.25, -0.15)  # the left thigh's swing, and the angles of both shins


def pedal(rows: Rows, speed: Floats) -> None:
    """One who stops puts a foot down."""
    angles = -2 * np.pi * rows["distance"][:, None] / TURN_OF_PEDALS_M + (0, np.pi)
    ahead_m = AXLE[0] + CRANK_M * np.cos(angles) - SADDLE[0]
    down_m = SADDLE[1] - AXLE[1] - CRANK_M * np.sin(angles)
    reach_m = np.hypot(ahead_m, down_m)
    at_hip = np.arccos((THIGH_M**2 + reach_m**2 - SHIN_M**2) / (2 * THIGH_M * reach_m))
    # The shader swings the two thighs by equal and opposite angles.
    swing = (np.arctan2(ahead_m, down_m) + at_hip) @ (0.5, -0.5)
    thighs = THIGH_AT_REST + np.outer(swing, (1, -1))
    shins = np.arctan2(ahead_m - THIGH_M * np.sin(thighs), down_m - THIGH_M * np.cos(thighs))
    stopped = np.clip(1 - speed / FOOT_DOWN_BELOW_MPS, 0, 1)
    swing += stopped * (FOOT_DOWN[0] - swing)
    shins += stopped[:, None] * (FOOT_DOWN[1] - shins)
    rows["swing"], rows["knees"] = swing, SHIN_AT_REST + np.outer(swing, (1, -1)) - shins
