"""The one door to the engine."""

from sim3d.simulation.simulation import Simulation
from sim3d.simulation.snapshot import Obstacle, Rays, SignalChange, Snapshot, StateChange

__all__ = ["Obstacle", "Rays", "SignalChange", "Simulation", "Snapshot", "StateChange"]
