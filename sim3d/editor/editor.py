"""A user's edits. Each is one step to undo, or a ValueError that changes nothing."""

import json
import re
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import copy, deepcopy
from pathlib import Path
from typing import Any, Self

import shapely

from sim3d.editor import junctions, plan, population, references, road_keys, sections, streets
from sim3d.editor.history import History
from sim3d.editor.plan import Document, Point, Snap, point_of
from sim3d.editor.saving import BLANK, text_of
from sim3d.errors import LevelError
from sim3d.files import atomic_path, bundled
from sim3d.importers import source_text
from sim3d.level import Level, load_level
from sim3d.level.junction import CONTROLS_BY_KEY
from sim3d.level.reading import document_from_text, override
from sim3d.network import Network

STOP_REACH_M = 8.0  # beyond the kerb
_KEPT_BY_CLEAR = ("version", "name", "settings", "rain", "population")


class Editor:
    """A level being edited: an empty map, a bundled level's name, a file or a `Level`."""

    def __init__(self, level: str | Path | Level | None = None) -> None:
        self.path: Path | None = None  # its own file, if it has one
        if level is None:
            self._text, source = BLANK, "level"
        elif isinstance(level, Level):
            document = level.model_dump(mode="json", by_alias=True, exclude_defaults=True)
            self._text, source = text_of(document, BLANK), level.source
        else:
            (self._text, self.path), source = source_text(level), str(level)
        self._history = History(document_from_text(self._text, source), source)
        self._saved = self._history.document
        self._seen = {self.path.resolve(): self._text} if self.path else {}  # each file's text
        self._source = source if level else ""
        if self.path and _is_bundled(self.path):
            self.path = None

    @classmethod
    def of(cls, level: Level) -> Self:
        """An editor of a level's own file, if that still says the same; or else of the level."""
        with suppress(LevelError):
            if load_level(level.source).model_dump() == level.model_dump():
                return cls(level.source)
        return cls(level)

    @property
    def origin(self) -> str:
        """Its file, or else what it was opened from; empty for a new map."""
        return str(self.path.resolve()) if self.path else self._source

    @property
    def document(self) -> Document:
        """A copy of the level, as the tables and lists of its file."""
        return deepcopy(self._history.document)

    @property
    def level(self) -> Level | None:
        """The level as it stands; None while the map is empty."""
        return built.level if (built := self._history.built) else None

    @property
    def network(self) -> Network | None:
        """That level's network; None while the map is empty."""
        return built.network if (built := self._history.built) else None

    @property
    def notes(self) -> list[str]:
        """What the last edit had to remove, and why."""
        return list(self._history.notes)

    @property
    def is_saved(self) -> bool:
        """Whether the level is as it was opened or last saved."""
        return self._history.document == self._saved

    @property
    def next_undo(self) -> str:
        """What `undo` would take back, in words; empty if there is nothing."""
        return self._history.label(ahead=False)

    @property
    def next_redo(self) -> str:
        """The same for `redo`."""
        return self._history.label(ahead=True)

    def undo(self) -> bool:
        """Take back the last edit. Returns whether there was one."""
        return self._history.move(-1)

    def redo(self) -> bool:
        """Make an undone edit again. Returns whether there was one."""
        return self._history.move(1)

    def refusal(self, edit: Callable[["Editor"], object]) -> str:
        """Why an edit could not be made, or nothing if it could. It is only tried out."""
        try:
            edit(self.trial())
        except ValueError as error:
            return str(error)
        return ""

    def trial(self) -> Self:
        """A copy, whose edits leave this one as it is."""
        trial = copy(self)
        trial._history = self._history.branch()
        return trial

    def text(self) -> str:
        """The level as `save` would write it."""
        return text_of(self._history.document, self._text)

    def save(self, path: str | Path | None = None, *, force: bool = False) -> Path:
        """Write to a file, by default the one last opened or saved. Returns its path.

        If something else has changed that file since, it is replaced only with `force`.
        """
        target = Path(path) if path is not None else self.path
        if target is None:
            raise ValueError("this level has no file of its own yet; give one to save it as")
        if _is_bundled(target):
            raise ValueError(f"{target}: the bundled levels are never written over; choose another")
        if target.suffix.lower() != ".toml":
            raise ValueError(f"{target}: a level's name ends in .toml")
        if not force and self.would_overwrite_changes(target):
            raise ValueError(
                f"{target}: something else has changed it since it was read; save under another "
                "name, or with force=True to replace it"
            )
        text = self.text()
        with atomic_path(target) as scratch:
            scratch.write_bytes(text.encode())
        self.path, self._saved = target, self._history.document
        self._seen[target.resolve()] = text
        return target

    def would_overwrite_changes(self, path: Path) -> bool:
        """Whether it has opened or saved that file, which is no longer as it was then."""
        text = self._seen.get(path.resolve())
        if text is None or not path.exists():
            return False
        return path.read_bytes().removeprefix(BOM_UTF8) != text.encode()

    def snap(self, at: Point, start: Point | None = None) -> Snap:
        """Where a pointer rests: on a place, on a road, or square to the way from `start`."""
        return plan.snap(self._history.document, point_of(at), start and point_of(start))

    def add_road(
        self, start: Point, end: Point, lanes: int = 1, one_way: bool = False, **keys: Any
    ) -> list[str]:
        """Draw a straight road, with a junction wherever it meets one. Returns its pieces."""
        usual = {"lanes": 1, "one_way": False}
        given = _plain({"lanes": lanes, "one_way": one_way, **keys})
        _refuse_shape_keys(given, "via")
        own = {k: v for k, v in given.items() if v is not None and repr(v) != repr(usual.get(k))}
        with self._history.edit("draw a road", may_lose=True) as draft:
            names = streets.draw_road(draft, point_of(start), point_of(end), own)
        return names

    def delete_road(self, road: str) -> None:
        """Remove a road."""
        with self._history.edit("delete a road", may_lose=True) as draft:
            streets.delete_road(draft, road)

    def move(self, place: str, to: Point) -> None:
        """Move a junction, a gate or a driveway."""
        with self._history.edit("move a junction", may_lose=True) as draft:
            streets.move_place(draft, place, point_of(to))

    def bend_road(self, road: str, grip: Point, to: Point) -> None:
        """Pull a road from one point to another. A grip within 15 m of a corner moves that."""
        with self._history.edit("bend a road", may_lose=True) as draft:
            streets.bend_road(draft, road, point_of(grip), point_of(to))

    def reverse_road(self, road: str) -> None:
        """Make a one-way road run the other way.

        Sidewalks and parking stay on their sides, but a two-way `section` is turned round between
        its kerbs.
        """
        with self._history.edit("reverse a road", may_lose=True) as draft:
            streets.reverse_road(draft, road)

    def clear(self) -> None:
        """Remove every road and all that stands by them. The city's settings stay."""
        with self._history.edit("clear the map") as draft:
            for key in draft.keys() - _KEPT_BY_CLEAR:
                del draft[key]

    def replace(self, document: Any) -> None:
        """Make the whole level another, given as `document` gives one."""
        if not isinstance(document, dict):
            raise ValueError(f"a level is a table of keys, not {document!r:.40}")
        with self._history.edit("replace the level", is_free_form=True) as draft:
            draft.clear()
            draft.update(_plain(document))

    def set_road(self, road: str, /, **keys: Any) -> None:
        """Change a road's keys. In any edit, None brings back a key's default."""
        _refuse_shape_keys(keys)
        with self._history.edit("change a road", may_lose=True) as draft:
            road_keys.set_keys(draft, road, _plain(keys))

    def section(self, road: str) -> sections.Section:
        """Its strips from left to right, with every width and direction, however it is written."""
        return sections.read(self._history.document, road)

    def set_section(self, road: str, section: Sequence[Document | str]) -> None:
        """Give a road those strips. They are written as shorthand, if that can say it.

        A refusal names a strip by its place in the list, counting from 0.
        """
        edit = self._history.edit("change a cross-section", may_lose=True)
        with edit as draft, road_keys.reshaping(draft, road):
            sections.write(draft, road, _plain(section))

    def set_junction(self, junction: str, /, **keys: Any) -> None:
        """Change a junction's keys. A new control or plan drops the keys of the old one."""
        with self._history.edit("change a junction", may_lose=True, asked=keys) as draft:
            spec = plan.part(draft, "junctions", junction)
            if "control" in keys:
                control = str(keys["control"]).lower()
                _assign(
                    spec, {k: None for k, fits in CONTROLS_BY_KEY.items() if control not in fits}
                )
            if str(keys.get("plan") or "lpi").lower() != "lpi":
                spec.pop("head_start_s", None)
            if keys.get("corner_radius_m"):
                spec.pop("widen_m", None)
            emptied = {key: None for key in references.FITTINGS if _plain(keys.get(key)) == []}
            _assign(spec, keys | emptied)

    def set_green(self, junction: str, phase: int, seconds: float) -> None:
        """Set the green of one phase, counting from 0. A fixed `cycle_s` then goes."""
        phases = junctions.timings(self.network, junction) if self.network else []
        if phase not in range(len(phases)):
            raise ValueError(f"{junction} has {len(phases)} phases, so there is no phase {phase!r}")
        if not isinstance(seconds := _plain(seconds), int | float):
            raise ValueError(f"a green is a number of seconds, not {seconds!r}")
        with self._history.edit("change a green") as draft:
            assert self.network
            spec = draft["junctions"][self.network.joined[junction]]
            spec = draft["junctions"].get(spec.get("controller"), spec)
            junctions.set_green(spec, phases, int(phase), seconds)

    def set(self, key: str, value: Any) -> None:
        """Change any value by its dotted key, such as `settings.drive` or `rain.spell_s`."""
        changes_sides = key == "settings.drive"
        with self._history.edit(f"set {key}", may_lose=changes_sides, is_free_form=True) as draft:
            top = re.split(r"[.\[]", key)[0]
            part = {top: deepcopy(draft[top])} if top in draft else {}  # steps may share it
            override(part, key, _plain(value), "level")
            _assign(draft, {top: _without_nones(part[top])})
            if changes_sides:
                road_keys.change_sides(self._history.document, draft)

    def set_bicycle_share(self, share: float) -> None:
        """Of the population's vehicles, from 0 to 1. The other kinds keep their proportions."""
        if not (isinstance(share := _plain(share), int | float) and 0 <= share <= 1):
            raise ValueError(f"a share is a number from 0 to 1, not {share!r}")
        self.set("population.mix", population.mix_with_bicycles(self._history.document, share))

    def add_crossing(self, at: Point, signal: bool = False) -> str:
        """Put a zebra, or a crossing with a push button, in mid-block. Returns its junction."""
        with self._history.edit("add a crossing", may_lose=True, asked=["crosswalks"]) as draft:
            found = self._road_at(at, plan.ROAD_REACH_M)
            name = streets.split_road(draft, found.name, found.at)
            draft["junctions"][name]["crosswalks"] = [found.name]
            if signal:
                draft["junctions"][name] |= {"control": "signal", "actuated": True}
        return name

    def add_bus_stop(self, at: Point, name: str = "") -> str:
        """Put a stop on the side of the road that a point lies on. Returns its key."""
        with self._history.edit("add a bus stop") as draft:
            found, key = self._road_at(at, STOP_REACH_M), plan.fresh_name(draft, "stop")
            road, line = draft["roads"][found.name], plan.line(draft, found.name)
            is_right = line.buffer(-100, single_sided=True).intersects(shapely.Point(at))
            keeps_right = self.level is not None and self.level.settings.drive == "right"
            ways = {*plan.motor_ways(plan.strips(draft, found.name))}
            end = "to" if (ways == {1} if len(ways) == 1 else is_right == keeps_right) else "from"
            stop = {"road": found.name, "towards": road[end], "at": list(found.at)}
            draft.setdefault("bus_stops", {})[key] = stop | ({"name": name} if name else {})
        return key

    def remove_bus_stop(self, stop: str) -> None:
        """Remove a stop, by its key."""
        with self._history.edit("remove a bus stop", may_lose=True) as draft:
            plan.part(draft, "bus_stops", stop)
            references.remove_stop(draft, stop)

    def add_bus_line(self, stops: list[str], **keys: Any) -> str:
        """Run a line through stops, given by their keys. Returns its own key."""
        with self._history.edit("add a bus line") as draft:
            key = plan.fresh_name(draft, "line")
            _assign(draft.setdefault("bus_lines", {}).setdefault(key, {}), {"stops": stops} | keys)
        return key

    def remove_bus_line(self, line: str) -> None:
        """Remove a line, by its key."""
        with self._history.edit("remove a bus line", may_lose=True) as draft:
            plan.part(draft, "bus_lines", line)
            del draft["bus_lines"][line]

    def add_footpath(self, points: Iterable[Point], width_m: float | None = None) -> str:
        """Draw a footpath that reaches a sidewalk or another footpath. Returns its key."""
        return self._add_land("footpath", points=_points(points), width_m=width_m)

    def add_square(self, outline: Iterable[Point]) -> str:
        """Draw a square that reaches a sidewalk or a footpath. Returns its key."""
        return self._add_land("square", outline=_points(outline))

    def add_bench(self, at: Point) -> int:
        """Put a bench by a sidewalk or a footpath, or on a square. Returns its index."""
        with self._history.edit("add a bench") as draft:
            draft.setdefault("benches", []).append(list(point_of(at)))
        return len(draft["benches"]) - 1

    def remove_footpath(self, footpath: str) -> None:
        """Remove a footpath, by its key."""
        self._remove_land("footpath", footpath)

    def remove_square(self, square: str) -> None:
        """Remove a square, by its key."""
        self._remove_land("square", square)

    def remove_bench(self, bench: int) -> None:
        """Remove a bench, by its index in the level's `benches`."""
        with self._history.edit("remove a bench") as draft:
            if bench not in range(count := len(draft.get("benches", ()))):
                raise ValueError(
                    f"there is no bench {bench!r}; the level has {count}, counted from 0"
                )
            del draft["benches"][int(bench)]

    def _add_land(self, sort: str, **keys: Any) -> str:
        with self._history.edit(f"draw a {sort}") as draft:
            key = plan.fresh_name(draft, sort)
            _assign(draft.setdefault(f"{sort}s", {}).setdefault(key, {}), keys)
        return key

    def _remove_land(self, sort: str, name: str) -> None:
        with self._history.edit(f"remove a {sort}", may_lose=True) as draft:
            plan.part(draft, f"{sort}s", name)
            del draft[f"{sort}s"][name]

    def _road_at(self, at: Point, reach_m: float) -> Snap:
        x, y = point_of(at)
        if not (found := plan.on_road(self._history.document, (round(x), round(y)), reach_m)):
            raise ValueError(f"there is no road at ({x:g}, {y:g})")
        return found


def _is_bundled(path: Path) -> bool:
    return path.resolve().parent == bundled("levels").resolve()


def _plain(value: Any) -> Any:
    """Tuples as lists, as a file would give them; and nothing that a file could not hold."""
    try:
        text = json.dumps(value, ensure_ascii=False, default=lambda each: each.tolist())
        return json.loads(unicodedata.normalize("NFC", text))
    except (AttributeError, TypeError):
        raise ValueError(f"a level cannot hold {value!r}") from None


def _without_nones(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nones(each) for key, each in value.items() if each is not None}
    return list(map(_without_nones, value)) if isinstance(value, list) else value


def _assign(table: Document, keys: Document) -> None:
    plan.assign(table, _plain(keys))


def _points(points: Iterable[Point]) -> list[Point]:
    if not isinstance(points, Iterable):
        raise ValueError(f"give a list of points, not {points!r}")
    return list(map(point_of, points))


def _refuse_shape_keys(keys: Document, *more: str) -> None:
    for key in keys.keys() & {"from", "to", *more}:
        raise ValueError(f"{key} follows from where a road is drawn; move or bend it instead")
