"""The one door to the engine."""

from sim3d.simulation.loads import Load
from sim3d.simulation.signal_control import Controller, Phase
from sim3d.simulation.simulation import Simulation
from sim3d.simulation.snapshot import Obstacle, Rays, SignalChange, Snapshot, StateChange

__all__ = [
    "Controller",
    "Load",
    "Obstacle",
    "Phase",
    "Rays",
    "SignalChange",
    "Simulation",
    "Snapshot",
    "StateChange",
]
