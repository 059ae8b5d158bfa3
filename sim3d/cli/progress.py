"""Shows how far a run or a study has got."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sim3d.simulation import Simulation

SECONDS_PER_UPDATE = 10.0


@contextmanager
def progress_bar(total: float) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with how much is done. The bar shows on a terminal only."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Simulating", total=total)
        yield lambda done: bar.update(task, completed=done)


def run_with_bar(simulation: "Simulation", seconds: float) -> None:
    from sim3d.simulation.striding import strides

    with progress_bar(seconds) as progress:
        for _ in strides(simulation, seconds, SECONDS_PER_UPDATE):
            progress(simulation.time)
        progress(simulation.time)


@contextmanager
def runs_done(log_every: int = 1) -> Iterator[Callable[..., None]]:
    """A bar on a terminal, and lines in a log. Call it with the runs done, of all, and a stage."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console, stages = Console(stderr=True), set[str]()
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Running", total=None)

        def show(done: int, total: int, stage: str = "") -> None:
            bar.update(task, completed=done, total=total, description=stage or None)
            is_due = done % log_every == 0 or done == total or stage not in stages
            stages.add(stage)
            if is_due and not console.is_terminal:
                line = f"{stage}: " * bool(stage) + f"{done} of {total} runs done"
                print(line, file=sys.stderr, flush=True)

        yield show
