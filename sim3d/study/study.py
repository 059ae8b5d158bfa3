"""A study's results, with the ways to tell them: a sentence, a table and a page."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from sim3d.errors import printable
from sim3d.files import atomic_path
from sim3d.simulation import Simulation
from sim3d.simulation.measures.metering import Meter
from sim3d.study.jobs import Outcome
from sim3d.study.report.wording import finding
from sim3d.study.results import COLUMNS, MOVEMENT_COLUMNS, Design, Results
from sim3d.study.streets import STREET_COLUMNS, street_rows

RESULTS, MOVEMENTS, STREETS, REPORT = "results.csv", "movements.csv", "streets.csv", "report.html"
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
        """Write `results.csv`, `movements.csv`, `streets.csv` and `report.html`.

        `command` is shown as the way to repeat it. Files of those names are replaced only if
        they are a study's, or with `force`.
        """
        if not force:
            check_replaceable(Path(folder))
        Path(folder).mkdir(parents=True, exist_ok=True)
        with (
            atomic_path(Path(folder, MOVEMENTS)) as movements,
            atomic_path(Path(folder, STREETS)) as streets,
            atomic_path(Path(folder, RESULTS)) as results,
        ):
            _write_table(results, COLUMNS, self.rows())
            _write_table(movements, MOVEMENT_COLUMNS, self.movement_rows())
            _write_table(streets, STREET_COLUMNS, street_rows(self))
            self.write_report(Path(folder, REPORT), command)

    def write_report(self, path: str | Path, command: str = "") -> None:
        from sim3d.study.report.page import page  # Jinja is slow to load

        with atomic_path(Path(path)) as scratch:
            scratch.write_text(page(self, command), encoding="utf-8", errors="replace")


def check_replaceable(folder: Path) -> None:
    """Raise a ValueError if writing a study there would lose anything but an earlier study."""
    has_study = _has_heading(folder / RESULTS, COLUMNS)
    is_ours = {
        RESULTS: has_study,
        REPORT: has_study,
        MOVEMENTS: _has_heading(folder / MOVEMENTS, MOVEMENT_COLUMNS),
        STREETS: _has_heading(folder / STREETS, STREET_COLUMNS),
    }
    taken = [folder / name for name in is_ours if not is_ours[name] and (folder / name).exists()]
    if taken:
        raise ValueError(
            f"{taken[0]}: exists already, and is no part of a study; choose another folder, or add "
            "--force to replace it"
        )


def _has_heading(path: Path, columns: Iterable[str]) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.readline(1000).strip() == ",".join(columns).encode()


def _write_table(path: Path, columns: Iterable[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows([_as_text(c) if isinstance(c, str) else c for c in row] for row in rows)


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return "'" * cell.lstrip(" ").startswith(FORMULA_STARTS) + printable(cell)
