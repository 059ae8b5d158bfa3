"""Studies made with the simulation: comparisons of designs, and the validation experiments."""

from sim3d.simulation.measures.conflicts.finding import Conflict, CyclistConflict
from sim3d.simulation.measures.metering import Meter
from sim3d.study.comparing import compare
from sim3d.study.max_pressure import max_pressure
from sim3d.study.retiming import Retiming, optimise
from sim3d.study.study import Study
from sim3d.study.variants import Variant, variants

__all__ = [
    "Conflict",
    "CyclistConflict",
    "Meter",
    "Retiming",
    "Study",
    "Variant",
    "compare",
    "max_pressure",
    "optimise",
    "variants",
]
