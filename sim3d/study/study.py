"""A study's results, with the ways to tell them: a sentence, a table and a page."""

import csv
from pathlib import Path
from typing import Self

from sim3d.errors import printable
from sim3d.files import atomic_path
from sim3d.simulation import Simulation
from sim3d.simulation.measures.metering import Meter
from sim3d.study.jobs import Outcome
from sim3d.study.report.wording import finding
from sim3d.study.results import COLUMNS, Design, Results

RESULTS, REPORT = "results.csv", "report.html"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Study(Results):
    @classmethod
    def of_one_run(cls, simulation: Simulation, meter: Meter) -> Self:
        """For a meter that has watched the whole run."""
        design = Design.of(simulation.level.name, simulation)
        design.outcomes.append(Outcome.of(meter))
        return cls([design], [simulation.seed], simulation.time, 0)

    def finding(self) -> str:
        return finding(self)

    def write(self, folder: str | Path, command: str = "", *, force: bool = False) -> None:
        """Write `results.csv` and `report.html`. `command` is shown as the way to repeat it.

        Files of those names are replaced only if they are a study's, or with `force`.
        """
        if not force:
            check_replaceable(Path(folder))
        Path(folder).mkdir(parents=True, exist_ok=True)
        with atomic_path(Path(folder, RESULTS)) as scratch:
            with scratch.open("w", encoding="utf-8", newline="") as file:
                rows = ((_as_text(name), *rest) for name, *rest in self.rows())
                csv.writer(file).writerows([list(COLUMNS), *rows])
            self.write_report(Path(folder, REPORT), command)

    def write_report(self, path: str | Path, command: str = "") -> None:
        from sim3d.study.report.page import page  # Jinja is slow to load

        with atomic_path(Path(path)) as scratch:
            scratch.write_text(page(self, command), encoding="utf-8", errors="replace")


def check_replaceable(folder: Path) -> None:
    """Raise a ValueError if writing a study there would lose anything but an earlier study."""
    taken = [path for path in (folder / RESULTS, folder / REPORT) if path.exists()]
    if (folder / RESULTS).is_file():
        with (folder / RESULTS).open("rb") as file:
            if file.readline(100).strip() == ",".join(COLUMNS).encode():
                return
    if taken:
        raise ValueError(
            f"{taken[0]}: exists already, and is no part of a study; choose another folder, or add "
            "--force to replace it"
        )


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return "'" * cell.lstrip(" ").startswith(FORMULA_STARTS) + printable(cell)
