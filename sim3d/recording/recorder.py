"""Runs a simulation into a folder."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from sim3d.files import atomic_path
from sim3d.recording import streams
from sim3d.recording.network_csv import write_network
from sim3d.simulation import Simulation


def record(
    simulation: Simulation,
    seconds: float,
    folder: str | Path,
    *,
    every: int = 1,
    progress: Callable[[float], Any] = lambda time: None,
) -> dict[str, Any]:
    """Run for `seconds`, keeping positions at every `every`-th tick, and return the summary.

    The folder's files are replaced only once the run is complete.
    """
    ticks = simulation.ticks_in(seconds)
    if every < 1:
        raise ValueError(f"every must be 1 or more, not {every}")
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as renames:

        def scratch(name: str) -> Path:
            return renames.enter_context(atomic_path(folder / name))

        summary_path = scratch("summary.json")  # entered first, so it is put in place last
        write_network(simulation.network.layout, scratch("network.csv"))
        with (
            streams.SnapshotStream(scratch("trajectories.parquet"), streams.TRAJECTORIES) as places,
            streams.RowStream(scratch("events.parquet"), streams.EVENTS) as events,
            streams.RowStream(scratch("signals.parquet"), streams.SIGNALS) as signals,
            ExitStack() as callbacks,
        ):
            callbacks.callback(simulation.remove_callback, simulation.on_change(events.add))
            callbacks.callback(simulation.remove_callback, simulation.on_signal(signals.add))
            now = simulation.snapshot()
            places.add(now)
            for signal in now.signals.items():
                signals.add((now.time, *signal))
            for tick in range(1, ticks + 1):
                simulation.step()
                if tick % every == 0:
                    places.add(simulation.snapshot())
                progress(simulation.time)
        summary = simulation.summary()
        stored = {"format_version": streams.FORMAT_VERSION, "every": every, **summary}
        summary_path.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")
    return summary
