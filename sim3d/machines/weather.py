"""The weather's state machine."""

from enum import IntEnum

from sim3d.machines.chart import Chart


class Percept(IntEnum):
    SPELL_RUNNING = 0  # one has come by chance or by command, and its time is not up


class Weather(IntEnum):
    DRY = 0
    RAIN = 1  # every road that is not sheltered is wet


class WeatherMachine(Chart):
    """One for the whole city."""

    name = "weather"
    percept_type = Percept
    behaviour_type = Weather

    def define(self) -> None:
        self.add_state("dry", "dry")
        self.add_state("raining", "rain")
        self.add_transition("dry", "raining", "a spell of rain has begun", when="spell_running")
        self.add_transition("raining", "dry", "the spell is over", unless="spell_running")
