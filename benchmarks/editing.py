"""Wall-clock time from an edit to a finished picture of it, with all scenery, at 1280 x 720."""

import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from statistics import median

from sim3d.editor import Editor
from sim3d.view import Options
from sim3d.view.capture.picture import Studio
from sim3d.view.editing.edit_session import Edit, EditSession, first_simulation
from sim3d.view.playback.source import Playback

TRIES = 5  # of each sort of edit, at different places


def edits(editor: Editor) -> dict[str, Iterator[Edit]]:
    """Many of each sort, since some will be refused."""
    assert editor.level and editor.network
    level, streets = editor.level, editor.network.layout.streets
    middles = (street.centre[[0, -1]].mean(axis=0) for street in streets)
    return {
        "Draw a side road": (
            partial(Editor.add_road, start=(x, y), end=(x + dx, y + dy))
            for x, y in middles
            for dx, dy in ((60, 0), (0, 60))
        ),
        "Move a junction": (
            partial(Editor.move, place=name, to=(each.at[0] + 3, each.at[1] + 2))
            for name, each in level.junctions.items()
        ),
        "Add a lane": (
            partial(Editor.set, key=f"roads.{name}.lanes", value=road.lanes + 1)
            for name, road in level.roads.items()
        ),
        "Change a speed limit": (
            partial(Editor.set, key=f"roads.{name}.speed_limit_kmh", value=25)
            for name in level.roads
        ),
    }


def time_edits(level: str) -> Iterator[tuple[str, list[float]]]:
    editor = Editor(level)
    simulation = first_simulation(editor, seed=1)
    simulation.run(60)
    with closing(
        Studio(Playback(simulation), (1280, 720), "top", Options(quality="low"))
    ) as studio:
        editing = EditSession(studio.session, editor)
        studio.take()
        for name, candidates in edits(editor).items():
            times: list[float] = []
            for edit in candidates:
                started = time.perf_counter()
                if editing.apply(edit):
                    studio.take()
                    times.append(time.perf_counter() - started)
                    editing.apply(Editor.undo)
                if len(times) == TRIES:
                    break
            yield name, times
        editing.recovery.discard()


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("levels", nargs="*", default=["four_blocks"], help="levels, or maps")
    print("| Level | Edit | Median s | Slowest s |\n|---|---|---|---|")
    for level in parser.parse_args().levels:
        for name, times in time_edits(level):
            figures = f"{median(times):.2f} | {max(times):.2f}" if times else "refused | refused"
            print(f"| {level} | {name} | {figures} |")


if __name__ == "__main__":
    main()
