"""All that a page holds about one recording."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from sim3d.errors import printable
from sim3d.network.layout.shapes import Layout
from sim3d.recording import Recording
from sim3d.share import meshes, tape
from sim3d.share.blobs import Blobs
from sim3d.share.clip import Clip
from sim3d.share.stories import Stories
from sim3d.view.agents.roles import RoleLooks
from sim3d.view.export.area import Area
from sim3d.view.export.parts import parts_of
from sim3d.view.export.scene import ExportedScene
from sim3d.view.playback.frames import still
from sim3d.view.render.instances import Instances
from sim3d.view.world.atmosphere import wetness_after
from sim3d.view.world.wear import LOOKS_NEW_ABOVE

Progress = Callable[[float], object]  # told what share of the work is done


class Pane:
    """Its scenery is stored first, so that too much of it is refused before anything is run."""

    def __init__(
        self,
        layout: Layout,
        looks: RoleLooks,
        own_models: Mapping[str, Path],
        area: Area,
        blobs: Blobs,
        most_mb: float,
    ) -> None:
        self._blobs = blobs
        self._scene = ExportedScene(layout, looks, own_models, area)
        self._scenery = meshes.stored_scenery(self._scene.scenery(), blobs, most_mb)

    def contents(
        self, name: str, recording: Recording, clip: Clip, progress: Progress = lambda share: None
    ) -> dict[str, Any]:
        (start, end, _, area), blobs, scene = clip, self._blobs, self._scene
        step = recording.step * max(1, round(tape.SAMPLE_S / recording.step))
        moves, stories = tape.Tape(blobs, area), Stories(recording, area)
        wetness, worst_quality = float(recording.snapshot(start).is_raining), 1.0
        for time in tape.sample_times(start, end, step):
            now = recording.snapshot(time)
            wetness = wetness_after(step, wetness, now.is_raining)
            worst_quality = now.road_quality.min(initial=worst_quality)
            moves.add(now, scene.pose(still(now), wetness, recording.countdowns(now)), wetness)
            stories.meet(now)
            progress((time - start) / max(end - start, step))
        wear = scene.wear() if worst_quality < LOOKS_NEW_ABOVE else []
        return {
            "name": printable(name),
            "credit": recording.layout.credit,
            "step": step,
            # Over a long gap, a guessed path would cut corners.
            "is_blended": recording.step == recording.tick,
            "reels": moves.finish(),
            "scenery": self._scenery + meshes.stored_scenery(wear, blobs),
            "skyline": blobs.add_json(scene.skyline()),
            "models": [*map(self._model, moves.models)],
            "ring": meshes.stored(scene.mark("ring"), blobs),
            "stories": blobs.add_json(stories.until(end)),
        }

    def _model(self, instances: Instances) -> dict[str, Any]:
        far_off, beyond_m = self._scene.far_off(instances)
        return {
            "near": meshes.stored(parts_of(instances.node), self._blobs),
            "far": meshes.stored(far_off, self._blobs),
            "far_m": min(beyond_m, meshes.FAR_M),
        }
