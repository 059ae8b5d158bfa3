"""Ties an editor to a session: after each edit, the scene and the traffic move to the new level."""

import time
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from sim3d.editor import Editor, Recovery
from sim3d.editor.refusals import Culprit, EditError, culprits
from sim3d.errors import counted, listed
from sim3d.level import Level, parse_level
from sim3d.machines.cast import Machines
from sim3d.simulation import Simulation, Snapshot
from sim3d.view.playback.source import Playback
from sim3d.view.session.session import Session

Edit = Callable[[Editor], object]

EMPTY_VIEW_M = 320.0  # from north to south


class Objection(NamedTuple):
    reason: str
    culprits: list[Culprit]  # what it names


@cache
def _nowhere() -> Level:
    """A level needs a road, so the empty map has one out of sight."""
    return parse_level("""
        version = 1
        name = "Empty map"
        gates = { a.at = [0, -2000], b.at = [50, -2000] }
        roads.r = { from = "a", to = "b", sidewalks = "none" }
    """)


def first_simulation(editor: Editor, seed: int, machines: Machines = ()) -> Simulation:
    return Simulation(editor.level or _nowhere(), seed, machines=machines, network=editor.network)


class EditSession:
    def __init__(self, session: Session, editor: Editor) -> None:
        self.session = session
        self.refusal: Objection | None = None  # of the last edit
        self.last_edit_s = 0.0
        self.has_placed = False  # whether anyone on the street was put there by hand
        self._take_up(editor)

    @property
    def simulation(self) -> Simulation:
        assert self.session.source.simulation
        return self.session.source.simulation

    def open(self, editor: Editor) -> None:
        self.recovery.discard()
        self._take_up(editor)
        self._present(self._fresh_simulation())
        self.look_from_above()

    def apply(self, edit: Edit) -> bool:
        """Make an edit, or note why not. Returns whether it was made."""
        started, before = time.perf_counter(), self.editor.level
        self.session.source.paused, self.refusal = True, None
        try:
            edit(self.editor)
        except (ValueError, OSError) as error:
            self.refusal = self._objection(error)
            return False
        self.document = self.editor.document
        if self.editor.level is not before:
            self.session.tell(" ".join(self.editor.notes))
            self._present(self._next_simulation(was_empty=before is None))
            self.last_edit_s = time.perf_counter() - started
        try:
            self.recovery.keep()
        except OSError as error:
            self.session.tell(f"no safety copy could be kept, so save soon: {error.strerror}")
        return True

    def objection_to(self, edit: Edit) -> Objection | None:
        """It is only tried out."""
        try:
            edit(self.editor.trial())
        except ValueError as error:
            return self._objection(error)
        return None

    def _objection(self, error: Exception) -> Objection:
        if isinstance(error, OSError):
            return Objection(reason_for(error), [])
        document = error.document if isinstance(error, EditError) else self.document
        return Objection(str(error), culprits(str(error), document))

    def command(self, send: Callable[[Simulation], object]) -> None:
        """For what is done to the traffic, and is no part of the level."""
        try:
            send(self.simulation)
            self.refusal, self.has_placed = None, True
        except ValueError as error:
            self.refusal = self._objection(error)
        assert isinstance(self.session.source, Playback)
        self.session.source.refresh()

    def look_from_above(self) -> None:
        if self.editor.level:
            self.session.use_camera("top")
        else:
            self.session.rig.look_down(0.0, 0.0, EMPTY_VIEW_M)

    def _take_up(self, editor: Editor) -> None:
        self.editor, self.recovery, self.document = editor, Recovery(editor), editor.document

    def _next_simulation(self, *, was_empty: bool) -> Simulation:
        """Until it has run, each new shape of the town is peopled afresh."""
        old, level = self.simulation, self.editor.level
        if was_empty or level is None or not (old.time or self.has_placed):
            return self._fresh_simulation()
        new = old.carried_to(level, self.editor.network)
        if new.time == old.time and (gone := _who_has_gone(old.snapshot(), new.snapshot())):
            told = [*self.editor.notes, f"The edit took {gone} off the street."]
            self.session.tell(" ".join(told))
        return new

    def _fresh_simulation(self) -> Simulation:
        old = self.simulation
        try:
            return first_simulation(self.editor, old.seed, old.machines)
        except ValueError as error:
            self.session.tell(f"{error}, so it runs without your charts until F5 reloads them")
            return first_simulation(self.editor, old.seed)

    def _present(self, simulation: Simulation) -> None:
        playback = Playback(simulation)
        playback.paused, playback.speed = True, self.session.source.speed
        self.session.change_source(playback)


def _who_has_gone(before: Snapshot, after: Snapshot) -> str:
    is_gone, is_person = ~np.isin(before.id, after.id), before.kind == "pedestrian"
    counts = {
        "vehicle": (is_gone & ~is_person).sum(),
        "passenger": before.passengers[is_gone].sum(),
        "pedestrian": (is_gone & is_person).sum(),
    }
    return listed(counted(int(count), noun) for noun, count in counts.items() if count)


def reason_for(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)
