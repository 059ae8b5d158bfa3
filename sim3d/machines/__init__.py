"""The state machines. They run alone, with no level, engine or compiling."""

from sim3d.machines.chart import Chart
from sim3d.machines.pedestrian import PedestrianMachine
from sim3d.machines.signal import SignalMachine
from sim3d.machines.vehicle import VehicleMachine

CHARTS: dict[str, type[Chart]] = {
    chart.name: chart for chart in (VehicleMachine, PedestrianMachine, SignalMachine)
}

__all__ = ["CHARTS", "Chart", "PedestrianMachine", "SignalMachine", "VehicleMachine"]
