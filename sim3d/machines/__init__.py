"""The state machines. They run alone, with no level, engine or compiling."""

from sim3d.machines.bus import BusMachine
from sim3d.machines.cast import CHARTS, load_machines
from sim3d.machines.chart import Chart
from sim3d.machines.cyclist import CyclistMachine
from sim3d.machines.pedestrian import PedestrianMachine
from sim3d.machines.roles import Role
from sim3d.machines.signal import SignalMachine
from sim3d.machines.vehicle import VehicleMachine
from sim3d.machines.weather import WeatherMachine

__all__ = [
    "CHARTS",
    "BusMachine",
    "Chart",
    "CyclistMachine",
    "PedestrianMachine",
    "Role",
    "SignalMachine",
    "VehicleMachine",
    "WeatherMachine",
    "load_machines",
]
