"""Gathers what an import has to tell: each kind of thing once, with the places where it holds."""

from dataclasses import dataclass, field
from itertools import product

from sim3d.errors import listed

MOST_NAMED = 6
MOST_FAULTS_NAMED = 40


@dataclass
class Tally:
    places: dict[str, dict[str, None]] = field(default_factory=dict)  # by what holds there

    def add(self, what: str, place: str) -> None:
        self.places.setdefault(what, {})[place] = None

    def lines(self, heading: str, most: int = MOST_NAMED) -> list[str]:
        return [
            f"{heading}: {what}: {listed(places, most=most)}"
            + f" ({len(places):,} in all)" * (len(places) > most)
            + "."
            for what, places in self.places.items()
        ]


@dataclass
class Notes:
    impossible: Tally = field(default_factory=Tally)
    over_capacity: Tally = field(default_factory=Tally)
    changed: Tally = field(default_factory=Tally)
    unused: Tally = field(default_factory=Tally)

    def __or__(self, other: "Notes") -> "Notes":
        both = Notes()
        for notes, key in product((self, other), vars(both)):
            for what, places in getattr(notes, key).places.items():
                getattr(both, key).places.setdefault(what, {}).update(places)
        return both

    def lines(self) -> list[str]:
        return [
            *self.impossible.lines("Impossible", MOST_FAULTS_NAMED),
            *self.over_capacity.lines("Over capacity"),
            *self.changed.lines("Changed"),
            *self.unused.lines("Not simulated"),
        ]
