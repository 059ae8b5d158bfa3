"""Sets signals' cycles, splits and offsets. `docs/reference/studies.md` describes how."""

from sim3d.study.retiming.optimising import optimise
from sim3d.study.retiming.outcome import Retiming

__all__ = ["Retiming", "optimise"]
