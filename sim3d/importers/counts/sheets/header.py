"""The rows that head a table, and which column holds what."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sim3d.importers.counts.sheets.labels import MAX_LABEL, PEOPLE, Label, joined, label_of
from sim3d.importers.counts.sheets.titles import PLACE
from sim3d.importers.text import folded

_BIN = "(time|period|interval|bin|hour)"
# What the columns that hold no counts may be called. Of two for one role, the earlier holds.
_ROLES = {
    "name": (
        f"{PLACE}(name|description|desc)",
        PLACE,
        "name",
        "(?!.*(tot|vol|sum|id$)).*(intersection|junction|location).*",
    ),
    "street": ("(?!.*(tot|vol|sum|id$)).*street.*",),
    "id": (f"{PLACE}(id|no|num|number|code|key)", "id"),
    "day": ("(count|survey|study|start|read)?date", "day"),
    "month": ("month",),
    "year": ("year",),
    "start": (
        f"{_BIN}?(start|starting|begin|beginning|begins|from)(of)?{_BIN}?",
        "(count|local|startdate|date)?time(ofday|stamp|hhmm|bin)?",
        f"(count|peak|[0-9]+min(ute)?(count)?)?{_BIN}{{1,2}}(ofday|beginning(at)?)?|hh",
    ),
    "end": (f"{_BIN}?(end|ending|ends|to){_BIN}?",),
    "minute": ("minute|min|mm",),
    "length": ("(bin|interval)?(duration|length|size|minutes)(min|minutes|seconds)?|interval",),
    "longitude": ("longitude|long?|lng",),
    "latitude": ("lat(itude)?",),
    "leg": ("(entry|from|origin)?(approach|leg|arm)(name)?|(entry|from|origin)(direction|dir)?",),
    "heading": ("heading|bound|traveldirection",),
    "direction": ("(approach)?(direction|dir)",),
    "turn": ("(turning)?(movement|turn|mvmt|mvt)(type|name)?",),
    "class": ("(vehicle|veh)?(class|classification|type)|mode",),
    "exit": ("(exit|to|destination)(leg|arm|direction|dir)?",),
}
_ROLES_OF_LABELS = ("leg", "heading", "direction", "turn")
_SIDE_WORDS = re.compile(
    r"(?i)[\s(,-]*\b((north|south|east|west) ?bound|from (north|south|east|west)|[NSEW]B)\)?$"
)
_CENTRED_WITHIN = 3  # columns


def is_header_row(cells: list[str]) -> bool:
    """Whether it names movements, approaches or classes; or else a column of each, and counts."""
    labels = [label_of(cell) for cell in cells if cell[:1].isalpha()]
    plain = [each for each in labels if not each.rest]
    roles = {role for cell in cells if cell[:1].isalpha() for role in _roles_of(cell)}
    return (
        any(each.side and each.turn for each in plain)
        or sum(bool(each.side) for each in labels) > 1
        or sum(bool(each.turn) for each in plain) > 1
        or sum(bool(each.compass) for each in plain) > 1
        or sum(each.is_of_a_class for each in plain) > 1
        or ("start" in roles and any(each.is_of_a_class for each in plain))
        or (not roles.isdisjoint(_ROLES_OF_LABELS) and any(e.is_amount or e.group for e in plain))
    )


def is_units_row(cells: list[str]) -> bool:
    return sum(label.is_amount and not label.rest for label in map(label_of, cells)) > 1


def _roles_of(name: str) -> dict[str, int]:
    """With how well it fits each, from 0. A unit in brackets is no part of a name."""
    bare = folded(re.split(r"[(\[]", name[:MAX_LABEL])[0])
    return {
        role: ranks[0]
        for role, patterns in _ROLES.items()
        if (ranks := [rank for rank, each in enumerate(patterns) if re.fullmatch(each, bare)])
    }


class Header:
    def __init__(self, rows: list[list[str]]) -> None:
        self.width = max(map(len, rows))
        rows = _uncentred([[*row, *[""] * (self.width - len(row))] for row in rows])
        self.names: list[str] = []
        self.own_names: list[str] = []  # without those of the rows above
        self.labels: dict[int, Label] = {}  # of the columns that may hold counts
        self.streets: dict[str, str] = {}  # by side
        self._headed: list[int] = []  # the columns of counts that have a side named above them
        found: list[tuple[int, int, str]] = []
        for index, (own, texts) in enumerate(
            zip(zip(*rows, strict=True), _spread(rows), strict=True)
        ):
            last = next(filter(None, own[::-1]), "")
            self.own_names.append(last)
            is_of_counts = _is_of_counts(label_of(last))
            self.names.append(" ".join(filter(None, texts)) if is_of_counts else last)
            if is_of_counts:
                self._add_counts(index, [text for text in texts if text])
            else:
                roles = (each for text in own[::-1] if text for each in _roles_of(text).items())
                found += [(rank, index, role) for role, rank in roles]
        self.roles: dict[str, list[int]] = {role: [] for role in _ROLES}
        for _, index, role in sorted(found):
            self.roles[role].append(index)
        self._free_lone_people(rows)

    def orphans(self) -> list[str]:
        """Counts that come before the first approach, and so throw doubt on all the rest."""
        turns = [index for index, label in self.labels.items() if label.turn]
        sided = [index for index in turns if self.labels[index].side]
        is_merged = any(not label_of(self.own_names[index]).side for index in sided)
        bare = (i for i in turns if self.names[i] == self.own_names[i] and i not in sided)
        found = {index for index in bare if is_merged and index < sided[0]}
        repeated = {self.own_names[index] for index in self._headed}
        for index, label in self.labels.items():
            if self.own_names[index] in repeated and index < self._headed[0] and not label.is_total:
                found.add(index)
        return [self.own_names[index] for index in sorted(found)]

    def _add_counts(self, index: int, texts: list[str]) -> None:
        """Above the turns, a cell with other words is a street, though it may give its side too."""
        labels = list(map(label_of, texts))
        self._headed += [index] * any(each.side for each in labels[:-1])
        streets = [i for i, each in enumerate(labels[:-1]) if each.rest and not each.turn]
        label = joined(each for i, each in enumerate(labels) if i not in streets)
        if labels[-1].side and labels[-1].turn and labels[-1].side != label.side:
            label, streets = labels[-1], []  # the rows above are out of line with it
        for each in (labels[i] for i in streets[::-1]):
            if not label.side:
                label = replace(label, heading=each.heading, leg=each.leg)
        if label.side and streets and (name := _SIDE_WORDS.sub("", texts[streets[0]][:MAX_LABEL])):
            self.streets.setdefault(label.side, name)
        self.labels[index] = label

    def _free_lone_people(self, rows: list[list[str]]) -> None:
        """One last column of people is the whole junction's, not the last approach's."""
        people = [index for index, label in self.labels.items() if label.group == PEOPLE]
        turns = [index for index, label in self.labels.items() if label.turn]
        if len(people) == 1 and people[0] > max(turns, default=self.width):
            self.labels[people[0]] = joined(label_of(row[people[0]]) for row in rows)


def _is_of_counts(label: Label) -> bool:
    says_what = label.side or label.compass or label.turn or label.group or label.is_amount
    return bool(says_what and (not label.rest or label.turn))


def _uncentred(rows: list[list[str]]) -> list[list[str]]:
    """Approaches that are typed over the middle of like groups of turns are moved to the first."""
    turns = max(
        ([label_of(cell).turn for cell in row] for row in rows), key=lambda row: sum(map(bool, row))
    )
    first = next((index for index, turn in enumerate(turns) if turn), len(turns))
    moved = []
    for row in rows:
        filled = [index for index in range(first, len(row)) if row[index]]
        if len(filled) > 1 and 0 < (shift := filled[0] - first) <= _CENTRED_WITHIN:
            width = filled[1] - filled[0]
            if len({tuple(turns[index - shift :][:width]) for index in filled}) == 1:
                row = [*row[:first], *row[filled[0] :], *[""] * shift]
        moved.append(row)
    return moved


def _spread(rows: list[list[str]]) -> Iterator[list[str]]:
    """The cells over each column. A merged cell is saved once, so it holds until the next."""
    before = [""] * len(rows)
    for own in zip(*rows, strict=True):
        first = next((index for index, text in enumerate(own) if text), 0)
        texts = [*before[:first], *own[first:]]
        if any(_is_of_counts(label) or label.side for label in map(label_of, own)):
            before = texts
        yield texts
