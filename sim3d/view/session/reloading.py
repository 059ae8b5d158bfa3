"""Goes on with the charts and roles that the user's files now hold."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sim3d.errors import counted
from sim3d.machines.cast import Cast, load_machines
from sim3d.simulation import Simulation
from sim3d.view.options import check_role_models
from sim3d.view.playback.source import Playback

if TYPE_CHECKING:
    from sim3d.view.session.session import Session


def prepare_reload() -> None:
    """Try one out, so that what it needs is compiled before the window opens."""
    Simulation(vehicles=0, pedestrians=0).with_machines([])


def reload_machines(session: Session, files: Sequence[str | Path]) -> None:
    """A mistake in a file is shown, and the run goes on as it was."""
    before, chosen = session.source, session.options.selected
    if not (files and before.simulation):
        session.tell("F5 reloads your charts, if you start with --machines FILE.py")
        return
    try:
        machines = load_machines(*files)
        playback = Playback(before.simulation.with_machines(machines))
        check_role_models(playback.looks)
        playback.paused, playback.speed = before.paused, before.speed
        session.change_source(playback)
    except ValueError as error:
        if session.source is not before:  # a role's model could not be read
            session.change_source(before)
        session.tell(f"Not reloaded: {error}")
    else:
        findings = Cast(machines).findings()
        doubts = f", with {counted(len(findings), 'doubt')}. {findings[0]}" if findings else ""
        session.tell(f"Reloaded{doubts}")
    session.select(chosen)
