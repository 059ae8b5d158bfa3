"""Opens the window on a source, with its sound, and the editor or a replay's scrubber."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sim3d.editor import Editor
from sim3d.view.editing.toolbox import Toolbox
from sim3d.view.options import Options
from sim3d.view.panels.scrubber import Scrubber
from sim3d.view.playback.replay import Replay
from sim3d.view.playback.source import SPEEDS, Source
from sim3d.view.render.graphics import hushed
from sim3d.view.session.reloading import prepare_reload, reload_machines
from sim3d.view.sound.listener import Listener

if TYPE_CHECKING:
    from sim3d.view.app.window import Viewer


def watch(
    source: Source,
    camera: str,
    options: Options,
    volume: float,
    size: tuple[int, int],
    editor: Editor | None = None,
    machine_files: Sequence[str | Path] = (),
) -> None:
    def prepare(viewer: Viewer) -> None:
        session = viewer.session
        viewer.actions["m"] = partial(listener.toggle_mute, session)
        session.listeners.append(listener.listen)
        if isinstance(source, Replay):
            scrubber = Scrubber(source, viewer.board.menus)
            viewer.actions |= scrubber.key_actions()
            viewer.board.extra_panels.append(scrubber.draw)
            if (step_s := source.recording.step) > source.recording.tick:
                source.speed = max(each for each in SPEEDS if each <= step_s)
                session.tell(f"positions were recorded every {step_s:g} s, so it goes in steps")
        elif simulation := source.simulation:
            viewer.actions["f5"] = partial(reload_machines, session, machine_files)
            viewer.toolbox = Toolbox(
                session, viewer.board, lambda: editor or Editor.of(simulation.level)
            )
            session.on_new_source.append(lambda: listener.move_to(session.source.layout))
            if editor:
                viewer.toolbox.begin()

    if machine_files and source.simulation:
        prepare_reload()
    with closing(Listener(source.layout, volume)) as listener:
        # Importing Ursina 8 fixes Panda's choice of audio library, and tries the device aloud.
        with hushed():
            from sim3d.view.app.window import run_window

        run_window(source, camera, options, size, prepare)
