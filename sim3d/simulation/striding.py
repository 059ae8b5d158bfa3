"""Runs a simulation in strides, for whoever has something to do between them."""

from collections.abc import Iterator

from sim3d.simulation.simulation import Simulation


def strides(simulation: Simulation, seconds: float, stride_s: float) -> Iterator[None]:
    """Yields before each stride. The last is cut short, so they come to just `run(seconds)`."""
    ticks, stride = simulation.ticks_in(seconds), simulation.ticks_in(stride_s)
    for done in range(0, ticks, stride):
        yield
        simulation.run(min(stride, ticks - done) * simulation.tick)
