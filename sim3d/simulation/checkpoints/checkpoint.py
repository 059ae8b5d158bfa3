"""What a checkpoint holds: a level, the run in the world's terms, and the engine's own tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from sim3d.jit.cache import engine_fingerprint
from sim3d.level import Level
from sim3d.level.stored import stored_level
from sim3d.machines.compiler import CompiledCharts
from sim3d.simulation.checkpoints import archive, before_version_4, tables
from sim3d.simulation.checkpoints.soundness import check_run_state
from sim3d.simulation.live_edit import City, RunState, describe
from sim3d.simulation.live_edit.run_state import Columns

OTHER_CHARTS = "it was saved with other charts; pass the same `machines`"
_RUN, _TABLES = "run/", "tables/"


class Checkpoint(NamedTuple):
    level: Level
    seed: int
    state: RunState
    tables: archive.Arrays  # empty, unless this very engine wrote them


def write(file: Path | IO[bytes], city: City, own_charts: list[str]) -> None:
    """`own_charts` names those that the user has changed."""
    header = {
        "seed": int(city.world.run["seed"][0]),
        "level": city.level.model_dump(mode="json", by_alias=True),
        "engine": engine_fingerprint("machines"),
        "own_charts": own_charts,
    }
    arrays = {_TABLES + key: array for key, array in tables.arrays_of(city.world).items()}
    for name, terms in describe(city).items():
        arrays |= {f"{_RUN}{name}.{term}": values for term, values in terms.items()}
    archive.write(file, header, arrays)


def read(file: str | Path | IO[bytes], charts: CompiledCharts, own_charts: list[str]) -> Checkpoint:
    """`charts` are those that it is to go on with, of which the user has changed some."""
    header, arrays = archive.read(file)
    level = stored_level(header["level"], "its level", is_early=header["version"] < 4)
    with refusing_damage():
        if header["version"] < 4:
            needs_more = not (own_charts or before_version_4.has_standard_charts(arrays))
            state = None if needs_more else before_version_4.describe(arrays, level, charts)
        else:
            state = _run_state(arrays) if set(header["own_charts"]) <= set(own_charts) else None
        if state is None:
            raise ValueError(OTHER_CHARTS)
        check_run_state(state)
        if header["version"] < 4:
            level = _with_running_head_starts(header["level"], state["signals"])
    is_ours = header.get("engine") == engine_fingerprint("machines")
    return Checkpoint(level, header["seed"], state, _under(_TABLES, arrays) if is_ours else {})


@contextmanager
def refusing_damage() -> Iterator[None]:
    """A file with a good checksum may still lack a column, or point beyond a table."""
    try:
        with np.errstate(all="ignore"):
            yield
    except KeyError as error:
        raise ValueError(f"it is damaged: it lacks {error}") from None
    except (IndexError, TypeError):
        raise ValueError("it is damaged: its tables do not fit together") from None


def _with_running_head_starts(document: dict[str, Any], signals: Columns) -> Level:
    """An early level's `head_start_s` held after a switch to `lpi`, which becomes its plan."""
    uses_lpi = (signals["plan"] == "lpi") | (signals["next_plan"] == "lpi")
    for name in signals["junction"][uses_lpi].tolist():
        if document["junctions"][name].get("head_start_s", 5) != 5:
            document["junctions"][name]["plan"] = "lpi"
            signals["first_plan"] = np.where(
                signals["junction"] == name, "lpi", signals["first_plan"]
            )
    return stored_level(document, "its level", is_early=True)


def _run_state(arrays: archive.Arrays) -> RunState:
    state: RunState = {}
    for key, values in _under(_RUN, arrays).items():
        name, _, term = key.partition(".")
        state.setdefault(name, {})[term] = values
    return state


def _under(folder: str, arrays: archive.Arrays) -> archive.Arrays:
    return {k.removeprefix(folder): v for k, v in arrays.items() if k.startswith(folder)}
