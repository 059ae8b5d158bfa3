"""Moves a run to another network or engine: `describe` it, and `set_down` what that gives.

A live edit and a checkpoint from an earlier engine both go this way.
"""

from sim3d.simulation.live_edit.describe import describe
from sim3d.simulation.live_edit.run_state import City, RunState
from sim3d.simulation.live_edit.set_down import EDIT_REACH_M, can_carry, set_down

__all__ = ["EDIT_REACH_M", "City", "RunState", "can_carry", "describe", "set_down"]
