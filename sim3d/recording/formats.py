"""The files of a recording, and their columns. A new format only ever adds to them."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from sim3d.errors import RecordingError
from sim3d.simulation import Obstacle

FORMAT_VERSION = 6
SUMMARY, NETWORK, LEVEL = "summary.json", "network.csv", "level.json"
LAYOUT, CHARTS, ROLES = "layout.json", "charts.json", "roles.json"
MAX_TEXT_BYTES = 500 * 10**6  # of each of those, which are read whole
QUALITY_DECIMALS = 2  # a busy road wears a little in every tick


def check_text_file(path: Path) -> None:
    if not path.is_file():
        raise RecordingError(f"{path}: this file of the recording is missing")
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise RecordingError(f"{path}: larger than the limit of {MAX_TEXT_BYTES // 10**6} MB")


def _schema(**columns: Any) -> Any:
    return pa.schema(columns, metadata={"sim3d_format_version": str(FORMAT_VERSION)})


_NUMBER, _ROUGH, _ID, _TEXT, _FLAG = pa.float64(), pa.float32(), pa.int64(), pa.string(), pa.bool_()
_MEASURES = dict.fromkeys(("x", "y", "z", "heading", "speed", "length", "width"), _NUMBER)
_OBSTACLE = pa.struct({name: _ID if name == "id" else _NUMBER for name in Obstacle._fields})

# What format 2 added to the trajectories: each column's type, and its value where it is missing.
DETAILS = {
    "pitch": (_ROUGH, 0.0),
    "acceleration": (_ROUGH, 0.0),
    "distance": (_ROUGH, 0.0),
    "indicator": (pa.int8(), 0),
    "blocked_by": (_ID, -1),
    "hazard_lights": (_FLAG, False),
    "line": (pa.int32(), -1),
    "doors": (_ROUGH, 0.0),
    "passengers": (pa.int32(), 0),
    "is_slow": (_FLAG, False),
    "companion": (_ID, -1),
}
TRAJECTORIES_1 = _schema(time=_NUMBER, id=_ID, kind=_TEXT, **_MEASURES, state=_TEXT)
# And format 4. Before it, an agent's role follows from its kind and its line.
FLAGS = ("beacon", "emergency_stop", "is_sitting")
TRAJECTORIES_2 = _schema(
    **{column.name: column.type for column in TRAJECTORIES_1},
    **{name: type_ for name, (type_, _) in DETAILS.items()},
)
TRAJECTORIES_4 = _schema(
    **{column.name: column.type for column in TRAJECTORIES_2},
    role=_TEXT,
    **dict.fromkeys(FLAGS, _FLAG),
)
TRAJECTORIES = _schema(
    **{column.name: column.type for column in TRAJECTORIES_4}, in_driveway=_ROUGH
)
EVENTS = _schema(time=_NUMBER, id=_ID, kind=_TEXT, source=_TEXT, dest=_TEXT, reason=_TEXT)
SIGNALS = _schema(time=_NUMBER, signal=_TEXT, state=_TEXT)
ROADS_2 = _schema(time=_NUMBER, road=_TEXT, quality=_NUMBER)
ROADS = _schema(**{column.name: column.type for column in ROADS_2}, is_closed=_FLAG)
CONDITIONS = _schema(time=_NUMBER, is_raining=_FLAG, obstacles=pa.list_(_OBSTACLE))

# By format, then by the file's name without ".parquet".
TABLES = {1: {"trajectories": TRAJECTORIES_1, "events": EVENTS, "signals": SIGNALS}}
TABLES[2] = TABLES[1] | {"trajectories": TRAJECTORIES_2, "roads": ROADS_2, "conditions": CONDITIONS}
TABLES[3] = TABLES[2]
TABLES[4] = TABLES[3] | {"trajectories": TRAJECTORIES_4}
TABLES[5] = TABLES[4] | {"roads": ROADS}
TABLES[6] = TABLES[5] | {"trajectories": TRAJECTORIES}
_TEXTS = {1: [NETWORK], 2: [NETWORK, LEVEL], 3: [NETWORK, LEVEL, LAYOUT, CHARTS]}
_TEXTS[4] = _TEXTS[5] = _TEXTS[6] = [*_TEXTS[3], ROLES]


def files_of(version: int) -> list[str]:
    """The summary comes last, as a folder is a recording once it has that."""
    return [*_TEXTS[version], *(f"{name}.parquet" for name in TABLES[version]), SUMMARY]
