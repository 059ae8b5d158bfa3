"""A study's results, with the ways to tell them: a sentence, a table and a page."""

import csv
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sim3d.errors import printable
from sim3d.files import atomic_path
from sim3d.simulation import Simulation
from sim3d.simulation.measures.metering import Meter
from sim3d.study.jobs import Outcome
from sim3d.study.report.finding import finding
from sim3d.study.results import COLUMNS, Design, Results
from sim3d.study.sheets import records
from sim3d.study.streets import STREET_COLUMNS, street_rows
from sim3d.study.variants import Variant

RESULTS, MOVEMENTS, STREETS, REPORT = "results.csv", "movements.csv", "streets.csv", "report.html"
GEOJSON = "movements.geojson"
GEOJSON_START = '{"type": "FeatureCollection", "name": "sim3d movements"'
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Study(Results):
    variants: Sequence[Variant] = ()  # which its report runs again, to show them in 3D

    @classmethod
    def of_one_run(cls, simulation: Simulation, meter: Meter) -> Self:
        """For a meter that has watched the whole run."""
        design = Design.of(simulation.level.name, simulation)
        design.outcomes.append(Outcome.of(meter))
        return cls([design], [simulation.seed], simulation.time, 0)

    def finding(self) -> str:
        """The result, in a sentence or two."""
        return finding(self)

    def write(
        self, folder: str | Path, command: str = "", *, force: bool = False, replay: bool = True
    ) -> None:
        """Write `report.html`, the three CSV files and `movements.geojson`.

        `command` is shown as the way to repeat it. Files of those names are replaced only if
        they are a study's, or with `force`. Without `replay`, the report has no 3D.
        """
        if not force:
            check_replaceable(Path(folder))
        Path(folder).mkdir(parents=True, exist_ok=True)
        with (
            atomic_path(Path(folder, MOVEMENTS)) as movements,
            atomic_path(Path(folder, GEOJSON)) as geojson,
            atomic_path(Path(folder, STREETS)) as streets,
            atomic_path(Path(folder, RESULTS)) as results,
        ):
            _write_table(results, COLUMNS, self.rows())
            _write_table(
                movements, records.movement_columns(self.units), records.movement_rows(self)
            )
            geojson.write_text(self._geojson_text(), encoding="utf-8")
            _write_table(streets, STREET_COLUMNS, street_rows(self))
            self.write_report(Path(folder, REPORT), command, replay=replay)

    def write_report(self, path: str | Path, command: str = "", *, replay: bool = True) -> None:
        from sim3d.study.report.page import page  # Jinja is slow to load

        text = page(self, command, self.variants if replay else ())
        with atomic_path(Path(path)) as scratch:
            scratch.write_text(text, encoding="utf-8", errors="replace")

    def _geojson_text(self) -> str:
        credit = " ".join(dict.fromkeys(design.level.credit for design in self.designs)).strip()
        features = ",\n".join(map(json.dumps, records.features(self)))
        return f'{GEOJSON_START}, "credit": {json.dumps(credit)}, "features": [\n{features}\n]}}\n'


def check_replaceable(folder: Path) -> None:
    """Raise a ValueError if writing a study there would lose anything but an earlier study."""
    has_study = _has_heading(folder / RESULTS, COLUMNS)
    is_ours = {
        RESULTS: has_study,
        REPORT: has_study,
        MOVEMENTS: _first_line(folder / MOVEMENTS).startswith(",".join(records.FIRST_COLUMNS)),
        GEOJSON: _first_line(folder / GEOJSON).startswith(GEOJSON_START),
        STREETS: _has_heading(folder / STREETS, STREET_COLUMNS),
    }
    taken = [folder / name for name in is_ours if not is_ours[name] and (folder / name).exists()]
    if taken:
        raise ValueError(
            f"{taken[0]}: exists already, and is no part of a study; choose another folder, or add "
            "--force to replace it"
        )


def _has_heading(path: Path, columns: Iterable[str]) -> bool:
    return _first_line(path) == ",".join(columns)


def _first_line(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return file.readline(1000).strip().decode(errors="replace")


def _write_table(path: Path, columns: Iterable[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows([_as_text(c) if isinstance(c, str) else c for c in row] for row in rows)


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return "'" * cell.lstrip(" ").startswith(FORMULA_STARTS) + printable(cell)
