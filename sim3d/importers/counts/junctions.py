"""What was counted at each junction of some files, in one hour that they share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from sim3d.errors import LevelError, listed
from sim3d.importers.compass import MOVEMENTS
from sim3d.importers.counts.bins import bins_of
from sim3d.importers.counts.choosing import label_of_junction
from sim3d.importers.counts.classes import TRUCK_COUNTS, Sum, recipe_for
from sim3d.importers.counts.clock import HOUR, minute_of
from sim3d.importers.counts.hours import Candidate, Hour, Hours
from sim3d.importers.counts.peak import joint_peak, on_date
from sim3d.importers.counts.sheets import MAX_NAMES_SHOWN, Junction, Survey, read_surveys
from sim3d.importers.text import folded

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
    bicycles: dict[str, Profile] = field(default_factory=dict)  # by movement
    people: dict[str, Profile] = field(default_factory=dict)  # by the arm crossed: "north", or ""
    place: tuple[float, float] | None = None  # longitude and latitude, if the file gives them
    notes: tuple[str, ...] = ()
    streets: dict[str, str] = field(default_factory=dict)  # their names, by side
    is_timed: bool = True  # if not, `start` means nothing

    @property
    def flows(self) -> dict[str, float]:
        """Motor vehicles in the hour, by movement."""
        return {movement: sum(profile) for movement, profile in self.vehicles.items()}


def read_junctions(
    paths: Iterable[str | Path],
    hour: str | None = None,
    date: str | None = None,
    truck_counts: str | None = None,
) -> list[CountedJunction]:
    """Every junction of the files, in the hour from `hour`, or else in their joint peak."""
    return count_hour(gather_surveys(paths), hour, date, truck_counts)


def gather_surveys(paths: Iterable[str | Path]) -> list[tuple[Path, Junction, Survey]]:
    surveys: dict[object, tuple[Path, Junction, Survey]] = {}
    for path in dict.fromkeys(map(Path, paths)):
        with _naming(path):
            for (name, number), survey in read_surveys(path).items():
                # One junction's morning and evening may lie in two files.
                key = (folded(name), number) if name else (path, number)
                surveys.setdefault(key, (path, (name, number), Survey()))[2].add(survey)
    return list(surveys.values())


def count_hour(
    surveys: list[tuple[Path, Junction, Survey]],
    hour: str | None,
    date: str | None,
    truck_counts: str | None,
) -> list[CountedJunction]:
    start = None if hour is None else minute_of(hour)
    if hour is not None and start is None:
        raise ValueError(f"--hour takes the time at which it starts, such as 16:30, not {hour}")
    if truck_counts not in (None, *TRUCK_COUNTS):
        raise ValueError(f"--truck-counts takes {listed(TRUCK_COUNTS, 'or')}, not {truck_counts!r}")
    sites = [_Site(*each, truck_counts, is_alone=len(surveys) == 1) for each in surveys]
    empty = [site for site in sites if not site.hours.has_vehicles]
    if not (sites := [site for site in sites if site not in empty]):
        raise LevelError(f"{empty[0].title}: no vehicle was counted")
    sites[0].recipe.notes += [f"Left out, as no vehicle was counted: {s.title}." for s in empty]
    if truck_counts and not any(site.recipe.heeds_option for site in sites):
        raise ValueError(
            "--truck-counts has no effect, as no trucks are counted beside plain counts"
        )
    has_dates = any(day for site in sites for day in site.bins.days)
    has_times = any(site.bins.is_timed for site in sites)
    hours: dict[_Site, Candidate] = {}
    for is_timed in (True, False):
        if own := [site for site in sites if site.bins.is_timed == is_timed]:
            options = [site.candidates(hour, date, has_times, has_dates) for site in own]
            if (peak := joint_peak(options)) is None:
                spans = (f"\n  {site.title}: {site.hours.span()}" for site in own[:MAX_NAMES_SHOWN])
                raise LevelError("the junctions were counted in no common hour:" + "".join(spans))
            hours |= zip(own, peak, strict=True)
    return [site.counted(hours[site]) for site in sites]


@contextmanager
def _naming(place: object) -> Iterator[None]:
    try:
        yield
    except LevelError:
        raise
    except ValueError as error:
        raise LevelError(f"{place}: {error}") from None


class _Site:
    def __init__(
        self, path: Path, key: Junction, survey: Survey, truck_counts: str | None, is_alone: bool
    ) -> None:
        self._path, self._key, self._survey = path, key, survey
        self.title = f"{path}" if is_alone or not any(key) else f"{path}: {label_of_junction(key)}"
        with _naming(self.title):
            self.bins = bins_of(survey.series)
            self.recipe = recipe_for(self.bins, survey.shares, truck_counts)
            self.hours = Hours(self.bins, self.recipe)

    def candidates(
        self, hour: str | None, date: str | None, has_times: bool, has_dates: bool
    ) -> list[Candidate]:
        """Beside junctions that have times or dates, one that has none fits any."""
        with _naming(self.title):
            found = self.hours.candidates()
            if date is not None and (any(self.bins.days) or not has_dates):
                found = on_date(found, date)
            if hour is not None and not has_times:
                raise ValueError("gives no times, so leave out --hour")
            if hour is not None and self.bins.is_timed:
                found = [each for each in found if each.start == minute_of(hour)]
                if not found:
                    raise ValueError(f"no counts start at {hour}; {self.hours.span()}")
            return found

    def counted(self, when: Candidate) -> CountedJunction:
        hour, recipe = self.hours.hour(when), self.recipe

        def profiles(sums: dict[str, Sum]) -> dict[str, Profile]:
            return {subject: _profile(hour, each) for subject, each in sums.items()}

        vehicles = profiles({m: recipe.vehicles[m] for m in MOVEMENTS if m in recipe.vehicles})
        for movement, extra in _by_movement(profiles(recipe.extra_trucks), vehicles).items():
            others = vehicles.get(movement, (0,) * len(extra))
            vehicles[movement] = tuple(map(sum, zip(others, extra, strict=True)))
        trucks = _by_movement(profiles(recipe.trucks), vehicles)
        return CountedJunction(
            self._path,
            *self._key,
            when.day,
            when.start,
            self.bins.minutes,
            vehicles,
            {m: tuple(map(min, each, vehicles[m])) for m, each in trucks.items() if m in vehicles},
            _by_movement(profiles(recipe.bicycles), vehicles),
            profiles(recipe.people),
            self._survey.place,
            tuple(self._notes(hour)),
            self._survey.streets,
            self.bins.is_timed,
        )

    def _notes(self, hour: Hour) -> Iterator[str]:
        def some(names: Iterable[str]) -> str:
            return listed(dict.fromkeys(names), most=MAX_NAMES_SHOWN)

        tallies, empty = hour.counts, hour.empty_bins
        if any(tally.is_rate for tally in tallies) and self.bins.minutes < HOUR:
            yield "The file gives hourly rates, so the hour's bins are averaged, not added up."
        elif self.bins.is_length_assumed:
            yield "The file does not show how long a row's count lasted; an hour was assumed."
        missing = [f"{n} of {tally}" for tally, n in hour.estimated.items() if n > empty]
        if missing := [f"{empty} of every movement"] * bool(empty) + missing:
            yield (
                f"Of the hour's {self.bins.minutes}-minute counts, missing ones were estimated "
                f"from those nearest in time: {some(missing)}."
            )
        if hour.blanks:
            yield "The file writes no zeros, so a blank beside low counts is taken as none."
        yield from self.recipe.notes
        if totals := [*self._survey.totals, *self.bins.summaries]:
            yield f"Not added in, as they are totals or summaries: {some(totals)}."
        if unread := self._survey.unread:
            yield f"Not read, as they name no known movement: {some(unread)}."


def _profile(hour: Hour, parts: Sum) -> Profile:
    scaled = ([factor * count for count in hour.counts[tally]] for tally, factor in parts.items())
    return tuple(max(round(sum(each), 6), 0) for each in zip(*scaled, strict=True))


def _by_movement(counts: dict[str, Profile], vehicles: dict[str, Profile]) -> dict[str, Profile]:
    """Those counted with no turn, or no approach, turn as the motor traffic does."""
    shared: dict[str, Profile] = {}
    for subject, profile in counts.items():
        flows = {m: sum(each) for m, each in vehicles.items() if m.startswith(subject)}
        if subject in MOVEMENTS:
            shared[subject] = profile
        elif whole := sum(flows.values()):
            shared |= {m: tuple(n * flow / whole for n in profile) for m, flow in flows.items()}
        elif any(profile):
            shared[f"{subject}T"] = profile
    return shared
