"""Decides which of a junction's tallies add up to its vehicles, and which only repeat others."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from sim3d.errors import listed
from sim3d.importers.counts.bins import Bins
from sim3d.importers.counts.clock import HOUR
from sim3d.importers.counts.sheets import MAX_NAMES_SHOWN
from sim3d.importers.counts.sheets.labels import (
    ALL,
    BICYCLES,
    HEAVY,
    LIGHT,
    PCU,
    PEOPLE,
    UNSAID,
    Tally,
)

TRUCK_COUNTS = ("included", "extra")

Sum = dict[Tally, float]  # the factor of each tally


@dataclass
class Recipe:
    """The tallies that make up each figure, by subject."""

    vehicles: dict[str, Sum] = field(default_factory=dict)
    trucks: dict[str, Sum] = field(default_factory=dict)
    extra_trucks: dict[str, Sum] = field(default_factory=dict)  # with no turn, and in no other sum
    bicycles: dict[str, Sum] = field(default_factory=dict)
    people: dict[str, Sum] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    heeds_option: bool = False  # whether --truck-counts decided anything

    def tallies(self) -> list[Tally]:
        figures = (self.vehicles, self.trucks, self.bicycles, self.people)
        return list({t: None for each in figures for parts in each.values() for t in parts})


def recipe_for(
    bins: Bins, shares: dict[Tally, tuple[float, float]], truck_counts: str | None
) -> Recipe:
    return _Classes(bins, truck_counts).recipe(shares)


class _Classes:
    def __init__(self, bins: Bins, truck_counts: str | None) -> None:
        self._bins, self._truck_counts = bins, truck_counts
        self._notes: list[str] = []
        self._heeds_option = False
        self._known: dict[Tally, dict[int, float]] = defaultdict(dict)  # by the number of the bin
        for number, counts in enumerate(bins.every()):
            for tally, count in counts.items():
                if count is not None:
                    self._known[tally][number] = count * self._factor(tally)
        self._groups: dict[str, dict[str, Sum]] = defaultdict(dict)
        for tally in self._known:
            if not (tally.is_rate and tally._replace(is_rate=False) in self._known):
                self._groups[tally.group].setdefault(tally.subject, {})[tally] = self._factor(tally)

    def _factor(self, tally: Tally) -> float:
        return self._bins.minutes / HOUR if tally.is_rate else 1

    def recipe(self, shares: dict[Tally, tuple[float, float]]) -> Recipe:
        groups = self._groups
        recipe = Recipe(trucks=_finest(groups[HEAVY]), bicycles=_finest(groups[BICYCLES]))
        recipe.people = {arm: self._people(each) for arm, each in _finest(groups[PEOPLE]).items()}
        is_extra = self._are_classes_extra(recipe.trucks)
        subjects = [s for group in (UNSAID, ALL, LIGHT, HEAVY) for s in groups[group] if len(s) > 2]
        for subject in dict.fromkeys(subjects):
            recipe.vehicles[subject] = self._vehicles(subject, is_extra)
        if is_extra or not (groups[UNSAID] or groups[ALL]):
            recipe.extra_trucks = {s: each for s, each in recipe.trucks.items() if len(s) < 3}
        if not recipe.vehicles and groups[PCU]:
            recipe.vehicles = groups[PCU]
            self._notes.append("The file gives passenger car units; each is taken as a vehicle.")
        if not (groups[UNSAID] or groups[ALL] or groups[LIGHT] or groups[PCU]) and groups[HEAVY]:
            self._notes.append("The file counts only trucks and buses.")
        _add_shares(recipe, shares)
        self._check_totals()
        self._note_blank_columns(recipe)
        recipe.notes, recipe.heeds_option = self._notes, self._heeds_option
        return recipe

    def _vehicles(self, subject: str, is_extra: bool) -> Sum:
        unsaid, whole, light, heavy, bicycles = (
            self._groups[group].get(subject, {}) for group in (UNSAID, ALL, LIGHT, HEAVY, BICYCLES)
        )
        whole = whole or ({} if is_extra else unsaid)
        if not whole:
            return unsaid | light | heavy
        motor = light | heavy
        # Some firms' totals hold the bicycles too.
        if light and bicycles and self._is_sum(whole, motor | bicycles):
            return whole | {tally: -factor for tally, factor in bicycles.items()}
        return whole

    def _series(self, parts: Sum) -> dict[int, float]:
        series: dict[int, float] = defaultdict(float)
        for tally in parts:
            for number, count in self._known[tally].items():
                series[number] += count
        return series

    def _is_sum(self, whole: Sum, parts: Sum) -> bool:
        wholes, sums = self._series(whole), self._series(parts)
        return all(abs(wholes[n] - sums[n]) < 0.5 for n in wholes.keys() & sums.keys())

    def _are_classes_extra(self, trucks: dict[str, Sum]) -> bool:
        """Whether "NBL Trucks" is to be added to "NBL", or is a part of it."""
        unsaid = {s: each for s, each in self._groups[UNSAID].items() if s not in self._groups[ALL]}
        lights = {t: 1.0 for s in unsaid for t in self._groups[LIGHT].get(s, ())}
        classes = lights | {tally: 1.0 for each in trucks.values() for tally in each}
        plain = self._series({tally: 1.0 for each in unsaid.values() for tally in each})
        if not plain or not any(self._series(classes).values()):
            return False
        light = self._series(lights)
        if any(count > plain.get(number, count) + 0.5 for number, count in light.items()):
            self._notes.append("Counts of no known class are added as cars.")
            return True
        if 2 * sum(light.values()) > sum(plain.get(number, 0) for number in light):
            return False  # the cars are there too, so the plain columns are totals
        if self._truck_counts:
            self._heeds_option = True
            return self._truck_counts == "extra"
        if (is_extra := self._by_totals()) is not None:
            return is_extra
        for subject, each in unsaid.items():
            own, heavy = self._series(each), self._series(trucks.get(subject, {}))
            if any(heavy[number] > own[number] for number in own.keys() & heavy.keys()):
                return True
        example = next(tally for tally in classes if any(self._known[tally].values()))
        movement = example.subject if example.is_of_a_turn else "the movements"
        raise ValueError(
            f"it is not clear whether the counts of {movement} include those of '{example}'. Say "
            "so with --truck-counts included or --truck-counts extra, or name the plain columns "
            "as in 'NBL Total' or 'NBL Cars'"
        )

    def _row_sums(self) -> Iterator[tuple[dict[str, float], float]]:
        """Each row's sum by class, and the total that the file gives for it."""
        for counts, total in self._bins.totals:
            sums: dict[str, float] = defaultdict(float)
            for tally, count in counts.items():
                sums[tally.group] += count or 0
            yield sums, total

    def _by_totals(self) -> bool | None:
        """The same, as a column of totals shows it."""
        answers = {
            {sums[UNSAID]: False, sums[UNSAID] + classes: True}.get(total)
            for sums, total in self._row_sums()
            if sums[UNSAID] and (classes := sums[LIGHT] + sums[HEAVY])
        }
        return answers.pop() if len(answers) == 1 else None

    def _check_totals(self) -> None:
        excesses = [total - sum(sums.values()) for sums, total in self._row_sums()]
        if 2 * sum(excess > 0.5 for excess in excesses) > len(excesses):
            self._notes.append("The file's own totals are higher than the counts that were read.")

    def _note_blank_columns(self, recipe: Recipe) -> None:
        """A movement with no figures in any class is named where it is left out."""
        named = dict.fromkeys(tally for counts in self._bins.every() for tally in counts)
        blank = (each for each in named if each not in self._known and each.group != PEOPLE)
        if names := [str(tally) for tally in blank if tally.subject in recipe.vehicles]:
            names_shown = listed(names, most=MAX_NAMES_SHOWN)
            self._notes.append(f"Taken as none, as their columns are blank: {names_shown}.")

    def _people(self, tallies: Sum) -> Sum:
        """A sheet of totals holds those of the other sheets, and sheets may repeat each other."""
        tables: dict[str, Sum] = defaultdict(dict)
        for tally, factor in tallies.items():
            tables[tally.within][tally] = factor
        wholes = [tables.pop(name) for name in (UNSAID, ALL) if name in tables]
        own = tables.pop(PEOPLE, {})
        unlike = {frozenset(self._series(each).items()): each for each in tables.values()}
        parts = own | {tally: factor for each in unlike.values() for tally, factor in each.items()}
        return max([parts, *wholes], key=lambda each: (sum(self._series(each).values()), len(each)))


def _finest(sums: dict[str, Sum]) -> dict[str, Sum]:
    """Without any that is only the total of others, as NB is of NBL and NBT."""
    return {
        subject: each
        for subject, each in sums.items()
        if not any(other != subject and other.startswith(subject) for other in sums)
    }


def _add_shares(recipe: Recipe, shares: dict[Tally, tuple[float, float]]) -> None:
    """Where classes are given only as sums, they have that share of every bin."""
    wholes = {subject: dict(each) for subject, each in recipe.vehicles.items()}
    lacking = {HEAVY: not recipe.trucks, BICYCLES: not recipe.bicycles}
    for tally, (count, whole) in shares.items():
        if lacking[tally.group] and tally.subject in wholes and count <= whole > 0:
            figure = recipe.trucks if tally.group == HEAVY else recipe.bicycles
            own = figure.setdefault(tally.subject, {})
            for part, factor in wholes[tally.subject].items():
                own[part] = own.get(part, 0) + factor * count / whole
                if tally.group == BICYCLES:
                    recipe.vehicles[tally.subject][part] -= factor * count / whole
