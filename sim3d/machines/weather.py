"""The weather's state machine."""

from sim3d.machines.behaviours import shown
from sim3d.machines.chart import Chart
from sim3d.machines.terms.weather import Percept, Weather


class WeatherMachine(Chart):
    """One for the whole city."""

    name = "weather"
    percept_type = Percept
    behaviours = shown(Weather)

    def define(self) -> None:
        self.add_state("dry", "dry")
        self.add_state("raining", "rain")
        self.add_transition("dry", "raining", "a spell of rain has begun", when="spell_running")
        self.add_transition("raining", "dry", "the spell is over", unless="spell_running")
