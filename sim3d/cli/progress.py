"""Shows how many of a study's runs are done."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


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
