"""The states that a level has been through: each is checked before it counts."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from copy import copy, deepcopy
from typing import NamedTuple

from sim3d.editor import population, references, refusals
from sim3d.editor.plan import Document
from sim3d.errors import LevelError
from sim3d.level import Level
from sim3d.level.reading import level_from_document
from sim3d.network import Network, build_network
from sim3d.network.roads.legs import ShapeCache

SOURCE = "edit"
# Stands in for the roads of an empty map, so that its other settings are still checked.
_ANY_ROAD: Document = {
    "gates": {"any_start": {"at": [0, 0]}, "any_end": {"at": [100, 0]}},
    "roads": {"any_road": {"from": "any_start", "to": "any_end"}},
}


class Built(NamedTuple):
    level: Level
    network: Network


class Step(NamedTuple):
    document: Document  # never changed once it is here
    label: str  # of the edit that led to it


class History:
    def __init__(self, document: Document, source: str) -> None:
        self._steps, self._at = [Step(document, "")], 0
        self._cache = ShapeCache()  # so that an edit shapes only the junctions that it touches
        self._built: tuple[Document, Built | None] = document, self._build(document, source)
        self.notes: list[str] = []

    @property
    def document(self) -> Document:
        return self._steps[self._at].document

    @property
    def built(self) -> Built | None:
        """None for an empty map."""
        if self._built[0] is not self.document:
            self._built = self.document, self._build(self.document, SOURCE)
        return self._built[1]

    def branch(self) -> "History":
        other = copy(self)
        other._steps = list(self._steps)
        return other

    def label(self, ahead: bool) -> str:
        """Of the edit that would be redone, or undone; empty if there is none."""
        return "".join(step.label for step in self._steps[self._at + ahead :][:1])

    def move(self, by: int) -> bool:
        if not 0 <= self._at + by < len(self._steps):
            return False
        self._at, self.notes = self._at + by, []
        return True

    @contextmanager
    def edit(
        self,
        label: str,
        *,
        may_lose: bool = False,
        asked: Collection[str] = (),
        is_free_form: bool = False,
    ) -> Iterator[Document]:
        """Yield a copy to change. It becomes the present state only if it can be built.

        With `may_lose`, what can no longer stand by the streets goes, except the keys `asked` for.
        A free-form edit may leave a draft that cannot even be drawn.
        """
        draft, notes = _copy(self.document), []
        yield draft
        while True:
            try:
                self._tidy(draft)
                if draft == self.document:
                    return
                built = self._build(draft, SOURCE)
                break
            except LevelError as error:
                reason = str(error).replace(f"{SOURCE}: ", "")
                if not (may_lose and refusals.do_without(draft, reason, asked)):
                    drawable = self.document if is_free_form else draft
                    raise refusals.EditError(reason, drawable) from None
                notes.append(f"Removed {reason}")
        self._steps[self._at + 1 :] = [Step(draft, label)]
        self._at, self._built, self.notes = self._at + 1, (draft, built), notes

    def _tidy(self, draft: Document) -> None:
        if population.follows_streets(self.document, draft):
            _check(draft, SOURCE)  # only sound roads can be measured
            draft["population"] = population.suited(draft)
        references.settle_controllers(self.document, draft)
        original = self._steps[0].document
        for key, value in list(draft.items()):
            if value in ({}, []) and original.get(key) != value:
                del draft[key]

    def _build(self, document: Document, source: str) -> Built | None:
        if not document.get("roads"):
            _check(document, source)
            return None
        tried, built = self._cache.get("tried", (None, None))
        if document != tried:  # an edit is often made just after its preview
            level = level_from_document(document, source)
            built = Built(level, build_network(level, self._cache))
            self._cache["tried"] = document, built
        return built


def _check(document: Document, source: str) -> None:
    if not document.get("roads"):
        tables = {key: document.get(key, {}) for key in _ANY_ROAD}
        document = document | {
            key: table | _ANY_ROAD[key] if isinstance(table, dict) else table
            for key, table in tables.items()
        }
    level_from_document(document, source)


def _copy(document: Document) -> Document:
    """A map has thousands of buildings and parks, so steps share them: never change one here."""
    shared = ("buildings", "park_areas", "land_areas", "railways", "trees", "bollards")
    return {key: each if key in shared else deepcopy(each) for key, each in document.items()}
