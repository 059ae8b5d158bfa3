"""Who travels in a SUMO scenario: read in its terms, and then written in a level's."""

from sim3d.importers.sumo.demand.model import Demand
from sim3d.importers.sumo.demand.reading import read_demand
from sim3d.importers.sumo.demand.writing import add_demand

__all__ = ["Demand", "add_demand", "read_demand"]
