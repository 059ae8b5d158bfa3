"""The state machines. They run alone, with no level, engine or compiling."""

from sim3d.machines.bus import BusMachine
from sim3d.machines.chart import Chart
from sim3d.machines.pedestrian import PedestrianMachine
from sim3d.machines.signal import SignalMachine
from sim3d.machines.vehicle import VehicleMachine
from sim3d.machines.weather import WeatherMachine

CHARTS: dict[str, type[Chart]] = {
    chart.name: chart
    for chart in (VehicleMachine, PedestrianMachine, SignalMachine, BusMachine, WeatherMachine)
}

__all__ = [
    "CHARTS",
    "BusMachine",
    "Chart",
    "PedestrianMachine",
    "SignalMachine",
    "VehicleMachine",
    "WeatherMachine",
]
