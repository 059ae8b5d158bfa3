"""Fits streams with fixed routes to the turning counts of a level's junctions.

Routes are first proposed, then weighed. Where nearly all junctions are counted, they follow the
counts from gate to gate (`flows.py`, `following.py`). Elsewhere they take the quickest ways to
and from each counted movement (`trips.py`). `weighing.py` then gives each its volume.
"""

from sim3d.importers.routes.fitting import Fit, fit_routes
from sim3d.importers.routes.geh import GOOD_GEH, GehRow, geh, geh_rows, geh_summary, geh_table
from sim3d.importers.routes.streets import CountKey

__all__ = [
    "GOOD_GEH",
    "CountKey",
    "Fit",
    "GehRow",
    "fit_routes",
    "geh",
    "geh_rows",
    "geh_summary",
    "geh_table",
]
