"""A 3D city of vehicles and pedestrians, each an explicit state machine."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sim3d.errors import LevelError
    from sim3d.scene import Scene
    from sim3d.simulation import SignalChange, Simulation, Snapshot, StateChange

__all__ = ["LevelError", "Scene", "SignalChange", "Simulation", "Snapshot", "StateChange"]

_HOMES = {"LevelError": "sim3d.errors", "Scene": "sim3d.scene"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the machines and `sim3d --help` never wait for numba.
    if name not in __all__:
        raise AttributeError(f"module 'sim3d' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "sim3d.simulation")), name)
