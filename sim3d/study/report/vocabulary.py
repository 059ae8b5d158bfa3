"""What the report calls each measure, and what it says that each means."""

from typing import NamedTuple

from sim3d.simulation.measures.modes import MODES
from sim3d.simulation.measures.units import METRIC, Units

REFERENCE_KMH = 30


class Measure(NamedTuple):
    title: str
    unit: str
    meaning: str
    decimals: int = 1
    lower_is_better: bool | None = True
    size: float = 1.0  # of its unit, in those that it is measured in

    def in_units(self, units: Units) -> "Measure":
        told = self._replace(
            meaning=self.meaning.format(speed=units.speed.told(REFERENCE_KMH / 3.6))
        )
        is_length = self.unit == METRIC.length.name
        return told._replace(unit=units.length.name, size=units.length.size) if is_length else told


# fmt: off
MEASURES = {
    "weighted_conflicts": Measure(
        "Weighted conflicts", "an hour",
        "A motor vehicle that passes just behind a person at {speed} counts as 1. A faster one "
        "counts for more, by the risk that it would kill, and a person who follows it for little."),
    "pedestrian_wait": Measure(
        "Pedestrian wait", "s", "How long a person waits at the kerb, for each crossing."),
    "vehicle_delay": Measure(
        "Vehicle delay", "s",
        "The time that a driver or cyclist loses at each junction, with waits to enter the map."),
    "travel_time": Measure(
        "Travel time", "s",
        "How long a vehicle's trip takes, with its wait to enter the map. One that is stuck counts "
        "with its time so far."),
    "person_delay": Measure(
        "Delay per person", "s",
        "The time that each traveller loses in all, on foot, by bicycle, in a car or by bus."),
    "queue_95_m": Measure(
        "95th-percentile queue", "m",
        "From the stop line to the back of the worst turn's queue, which is longer one time in 20.",
        0),
    "pedestrian_delay": Measure(
        "Pedestrian delay", "s", "The time that a person loses in all, at kerbs and in crowds."),
    "pedestrian_crowd_delay": Measure(
        "Time lost in crowds", "s", "The part of that for which other people are in the way."),
    "pedestrian_conflicts": Measure(
        "Conflicts with people", "an hour",
        "A motor vehicle and a person on the same spot of road within 5 seconds of each other."),
    "person_first_conflicts": Measure(
        "Vehicles just behind a person", "an hour",
        "The conflicts in which the person was there first. In the rest, a person followed."),
    "close_conflicts": Measure(
        "Close conflicts with people", "an hour", "Those within 1.5 seconds."),
    "motor_bicycle_conflicts": Measure(
        "Conflicts with cyclists", "an hour",
        "A motor vehicle and a cyclist on the same spot of a junction within 5 seconds, where "
        "their paths cross or merge."),
    "close_motor_bicycle_conflicts": Measure(
        "Close conflicts with cyclists", "an hour", "Those within 1.5 seconds."),
    "shared_lane_encounters": Measure(
        "Encounters in a shared lane", "an hour",
        "A motor vehicle and a cyclist who follow each other into a junction within 5 seconds. "
        "These are not among the conflicts."),
    "bicycle_pedestrian_conflicts": Measure(
        "Conflicts of cyclists with people", "an hour",
        "A cyclist and a person on the same spot of road within 5 seconds."),
    "max_queue_m": Measure("Longest queue", "m", "The farthest back in any lane.", 0),
    "mean_queue": Measure("Mean queue", "vehicles", "On all roads together."),
    "vehicle_demand": Measure("Vehicles arriving", "an hour", "At the map's edge.", 0, None),
    "vehicle_throughput": Measure(
        "Vehicles served", "an hour", "That completed their trips.", 0, False),
    "vehicle_travel_time": Measure(
        "Time of a completed trip", "s",
        "On the street, for the vehicles served. It can fall as others are stuck.", 1, None),
    "trips_failed": Measure("Failed trips", "", "Vehicles that left by a gate not their own."),
    "diversions": Measure("Diversions", "", "Times that a driver had to take another turn."),
    "pedestrian_demand": Measure("People arriving", "an hour", "At gates and doors.", 0, None),
    "pedestrian_throughput": Measure("Crossings", "an hour", "Begun by people.", 0, None),
    "unserved_vehicles": Measure("Vehicles unserved", "", "Still waiting to enter at the end."),
    "unserved_pedestrians": Measure("People unserved", "", "Still waiting to enter at the end."),
    "collisions": Measure("Collisions", "", "The model's drivers should have none."),
}
# fmt: on
FOR_EACH_MODE = {
    "travel_time": Measure("Travel time", "s", "of a whole trip"),
    "delay": Measure("Delay", "s", "lost in a whole trip"),
    "conflicts": Measure("Conflicts", "an hour", "that the mode is a party to"),
    "trips": Measure("Trips", "an hour", "completed", 0, None),
}
ALL = MEASURES | {f"{mode}_{key}": each for mode in MODES for key, each in FOR_EACH_MODE.items()}
PLANS = {
    "concurrent": "people cross beside the moving traffic, and turning drivers give way",
    "lpi": "people get a head start of a few seconds on the drivers",
    "scramble": "all traffic stops while people cross in every direction",
}
TRIPS = dict(zip(MODES, ("by car", "by bicycle", "by bus", "on foot"), strict=True))
HEADLINES = tuple(MEASURES)[:6]
