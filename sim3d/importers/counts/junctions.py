"""What was counted at each junction of some files, in one hour that they share."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from sim3d.errors import LevelError
from sim3d.importers.counts.bins import bins_of
from sim3d.importers.counts.clock import DAY, clock
from sim3d.importers.counts.hours import choose_hour
from sim3d.importers.counts.sheet import read_sheet

Profile = tuple[float, ...]  # the count in each bin of the hour


@dataclass(frozen=True)
class CountedJunction:
    """An hour at one junction. A movement that is absent was never counted."""

    path: Path
    name: str  # such as "Main & Elm"; it or the id, or both, may be empty
    id: str
    day: str
    start: int  # minutes after midnight
    bin_minutes: int
    vehicles: dict[str, Profile]  # motor vehicles of every class, by movement: "NBL"
    trucks: dict[str, Profile] = field(default_factory=dict)  # of those; buses too
    bicycles: dict[str, Profile] = field(default_factory=dict)  # by movement, or approach: "NB"
    people: dict[str, Profile] = field(default_factory=dict)  # by the arm crossed: "north", or ""
    place: tuple[float, float] | None = None  # longitude and latitude, if the file gives them
    notes: tuple[str, ...] = ()

    @property
    def flows(self) -> dict[str, float]:
        """Motor vehicles in the hour, by movement."""
        return {movement: sum(profile) for movement, profile in self.vehicles.items()}


def read_junctions(
    paths: Iterable[str | Path], hour: str | None = None, date: str | None = None
) -> list[CountedJunction]:
    """Every junction of the files, in the hour from `hour`, or else in their joint peak."""
    found = []
    for path in map(Path, paths):
        try:
            sheet = read_sheet(path)
            found += [(path, k, bins_of(r, sheet.bin_minutes)) for k, r in sheet.rows.items()]
        except LevelError:
            raise
        except ValueError as error:
            raise LevelError(f"{path}: {error}") from None
    options = []
    for start in [hour] if hour else map(clock, range(0, DAY, 5)):
        try:
            options.append([choose_hour(b, date, start if b.is_timed else None) for *_, b in found])
        except ValueError:
            continue
    if not options:
        raise LevelError("the junctions were counted in no common hour")
    hours = max(
        options,
        key=lambda hs: (-sum(h.empty_bins for h in hs), sum(sum(h.flows.values()) for h in hs)),
    )
    return [
        CountedJunction(path, *key, each.day, each.start, bins.minutes, each.bins)
        for (path, key, bins), each in zip(found, hours, strict=True)
    ]
