"""The engine's own tables, from which the engine that wrote them goes on exactly.

The network's are among them, as another machine could round its shapes differently.
"""

from collections.abc import Iterator

import numpy as np

from sim3d.engine.core.world import World
from sim3d.jit import Table, new_table
from sim3d.machines.compiler import ROW_TYPES
from sim3d.network.tables.rows import Tables
from sim3d.simulation.checkpoints.archive import Arrays
from sim3d.simulation.checkpoints.soundness import check_world

_SAVED = [name for name, each in World.declarations().items() if not each.is_scratch]
_SIZED_BY_GEOMETRY = ("samples", "conflicts", "margins", "crossings")


def arrays_of(world: World) -> Arrays:
    return {key: array for name in _SAVED for key, array in _columns(name, getattr(world, name))}


def fits(arrays: Arrays, world: World) -> bool:
    """Whether they are of a network with the same lanes, turns, kerbs, doors and signals."""
    own = arrays_of(world)
    return arrays.keys() == own.keys() and all(
        arrays[key].dtype == array.dtype
        and (arrays[key].shape == array.shape or key.startswith(_SIZED_BY_GEOMETRY))
        for key, array in own.items()
    )


def has_charts_of(arrays: Arrays, world: World) -> bool:
    charts = (each for name in ROW_TYPES for each in _columns(name, getattr(world, name)))
    return all(np.array_equal(arrays.get(key, ()), own) for key, own in charts)


def stored_network(arrays: Arrays, built: Tables) -> Tables:
    tables = {}
    for name, own in built._asdict().items():
        tables[name] = new_table(len(arrays[next(_columns(name, own))[0]]), own.dtype)
        _fill(name, tables[name], arrays)
        tables[name].flags.writeable = False
    return Tables(**tables)


def restore(arrays: Arrays, world: World) -> None:
    """Overwrite the agents and all else that changes, in a world built on the stored network."""
    for name in _SAVED:
        if name not in Tables._fields:
            _fill(name, getattr(world, name), arrays)
    check_world(world)


def _fill(name: str, table: Table, arrays: Arrays) -> None:
    for key, own in _columns(name, table):
        if arrays[key].shape != own.shape:
            raise ValueError(f"its {key} does not fit its level")
        own[...] = arrays[key]


def _columns(name: str, table: Table) -> Iterator[tuple[str, Table]]:
    if table.dtype.names is None:
        yield name, table
    for field in table.dtype.names or ():
        yield from _columns(f"{name}.{field}", table[field])
