"""Shows how far a compile has come: a bar on a terminal, and a few lines in a log."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType
from typing import Any

from numba.core import event

from sim3d.jit.linking import LINKING, LinkedFunction

KERNELS_PER_LINE = 200


@contextmanager
def progress_shown(entry_points: Iterable[Any], notice: str) -> Iterator[None]:
    """Nothing is shown if all comes from the cache."""
    with ExitStack() as ending:
        display = _Display(list(entry_points), notice, ending)
        for kind in ("numba:compile", LINKING):
            ending.enter_context(event.install_listener(kind, display))
        yield


class _Display(event.Listener):
    def __init__(self, entry_points: list[Any], notice: str, ending: ExitStack) -> None:
        self._entry_points, self._notice, self._ending = entry_points, notice, ending
        self._left: set[Any] = set()
        self._total = 0
        self._bar: Any = None

    def on_start(self, started: Any) -> None:
        if not self._total:
            self._begin()
        if started.kind == LINKING and started.data >= KERNELS_PER_LINE:
            self._show(f"optimising {started.data} kernels together", is_due=True)

    def on_end(self, ended: Any) -> None:
        if ended.kind != LINKING and (function := ended.data["dispatcher"]) in self._left:
            self._left.remove(function)
            done = self._total - len(self._left)
            self._show(f"translated {done} of {self._total} kernels", done % KERNELS_PER_LINE == 0)

    def _begin(self) -> None:
        from rich import progress
        from rich.console import Console

        self._left = _still_to_compile(self._entry_points)
        self._total, console = max(len(self._left), 1), Console(stderr=True)
        print(self._notice, file=sys.stderr, flush=True)
        if console.is_terminal:
            columns = progress.SpinnerColumn(), progress.BarColumn(), progress.TimeElapsedColumn()
            bar = progress.Progress(
                *columns,
                "{task.description}",
                console=console,
                transient=True,
                refresh_per_second=4,
            )
            self._bar = self._ending.enter_context(bar)
            self._task = bar.add_task("", total=self._total)

    def _show(self, text: str, is_due: bool) -> None:
        if self._bar:
            self._bar.update(self._task, completed=self._total - len(self._left), description=text)
        elif is_due:
            print(f"sim3d: {text}", file=sys.stderr, flush=True)


def _still_to_compile(entry_points: list[Any]) -> set[Any]:
    found, waiting = set(), list(entry_points)
    while waiting:
        if (function := waiting.pop()) not in found and not function.overloads:
            found.add(function)
            waiting += _callees(function.py_func)
    return found


def _callees(function: Any) -> list[Any]:
    """The kernels that a function names, by themselves or through their modules."""
    names = function.__code__.co_names
    named = [function.__globals__.get(name) for name in names]
    modules = [vars(each) for each in named if isinstance(each, ModuleType)]
    named += [module.get(name) for module in modules for name in names]
    return [each for each in named if isinstance(each, LinkedFunction)]
