"""Runs a simulation into a folder."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from sim3d.files import put_in_place, scratch_folder
from sim3d.network import Layout
from sim3d.recording import formats
from sim3d.recording.folder import REPORT, check_replaceable, earlier_files
from sim3d.recording.network_csv import write_network
from sim3d.recording.opening import LAYOUT_JSON
from sim3d.recording.streams import RowStream, SnapshotStream
from sim3d.simulation import Simulation, Snapshot
from sim3d.simulation.inspection.inspector import Inspector


def record(
    simulation: Simulation,
    seconds: float,
    folder: str | Path,
    *,
    every: int = 1,
    force: bool = False,
    progress: Callable[[float], Any] = lambda time: None,
) -> dict[str, Any]:
    """Run for `seconds`, keeping positions at every `every`-th tick, and return the summary.

    An earlier recording in the folder is replaced once the run is complete. Other files of the same
    names are replaced only with `force`.
    """
    ticks, folder = simulation.ticks_in(seconds), Path(folder)
    if every < 1:
        raise ValueError(f"every must be 1 or more, not {every}")
    if not force:
        check_replaceable(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with scratch_folder(folder, known_as=folder) as scratch:
        _write_setting(simulation, scratch)
        with _streaming(simulation, scratch) as keeper:
            for tick in range(1, ticks + 1):
                simulation.step()
                if tick % every == 0:
                    keeper.keep(simulation.snapshot())
                progress(simulation.time)
        summary = simulation.summary()
        stored = {"format_version": formats.FORMAT_VERSION, "every": every, **summary}
        (scratch / formats.SUMMARY).write_text(
            json.dumps(stored, indent=2) + "\n", encoding="utf-8"
        )
        if REPORT in earlier_files(folder):  # it tells of another run
            (folder / REPORT).unlink()
        for name in formats.files_of(formats.FORMAT_VERSION):
            put_in_place(scratch / name, folder / name)
    return summary


def _write_setting(simulation: Simulation, folder: Path) -> None:
    """All that a replay needs besides the run itself, and the level for whoever would repeat it."""
    network, specs = simulation.network, simulation.level.junctions
    turns_on_red = {name for name, leader in network.joined.items() if specs[leader].turn_on_red}
    write_network(network.layout, folder / formats.NETWORK, turns_on_red)
    charts = [
        each._asdict() | {"transitions": [way._asdict() for way in each.transitions]}
        for each in Inspector(simulation).charts
    ]
    looks = {name: look.portable()._asdict() for name, look in simulation.looks.items()}
    for name, text in (
        (formats.LEVEL, simulation.level.model_dump_json(by_alias=True).encode()),
        (formats.LAYOUT, LAYOUT_JSON.dump_json(network.layout)),
        (formats.CHARTS, json.dumps(charts).encode()),
        (formats.ROLES, json.dumps(looks).encode()),
    ):
        (folder / name).write_bytes(text + b"\n")


@contextmanager
def _streaming(simulation: Simulation, folder: Path) -> Iterator["_Keeper"]:
    """Open the tables, write how things stand now, and go on writing each change of state."""
    with ExitStack() as opened:
        streams = {}
        for name, schema in formats.TABLES[formats.FORMAT_VERSION].items():
            stream = SnapshotStream if name == "trajectories" else RowStream
            streams[name] = opened.enter_context(stream(folder / f"{name}.parquet", schema))
        events, signals = streams["events"], streams["signals"]
        opened.callback(simulation.remove_callback, simulation.on_change(events.add))
        opened.callback(simulation.remove_callback, simulation.on_signal(signals.add))
        now, keeper = simulation.snapshot(), _Keeper(simulation.network.layout, streams)
        keeper.keep(now)
        for signal in now.signals.items():
            signals.add((now.time, *signal))
        yield keeper


class _Keeper:
    """Writes a snapshot's agents, and whatever else of it has changed since the last."""

    def __init__(self, layout: Layout, streams: dict[str, RowStream]) -> None:
        self._roads, self._streams = [street.name for street in layout.streets], streams
        self._closed: set[str] = set()
        self._qualities = np.full(len(layout.streets), np.nan)
        self._conditions: object = None

    def keep(self, now: Snapshot) -> None:
        self._streams["trajectories"].add(now, max(len(now), 1))
        self._keep_roads(now)
        conditions = now.is_raining, now.obstacles
        if conditions != self._conditions:
            self._streams["conditions"].add((now.time, *conditions), 1 + len(now.obstacles))
        self._conditions = conditions

    def _keep_roads(self, now: Snapshot) -> None:
        qualities, closed = now.road_quality.round(formats.QUALITY_DECIMALS), {*now.closed_roads}
        has_changed = qualities != self._qualities
        for name in closed ^ self._closed:
            has_changed[self._roads.index(name)] = True
        for road in has_changed.nonzero()[0].tolist():
            name = self._roads[road]
            self._streams["roads"].add((now.time, name, qualities[road], name in closed))
        self._qualities, self._closed = qualities, closed
