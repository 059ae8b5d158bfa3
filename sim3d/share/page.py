"""Makes one page of one or more recordings, which are played side by side."""

import base64
import hashlib
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, StrictUndefined

from sim3d.errors import printable
from sim3d.recording import Recording
from sim3d.share import meshes, tape
from sim3d.share.blobs import Blobs
from sim3d.share.stories import Stories
from sim3d.view.agents.roles import RoleLooks
from sim3d.view.export.area import Area
from sim3d.view.export.parts import parts_of
from sim3d.view.export.scene import ExportedScene
from sim3d.view.playback.frames import still
from sim3d.view.render.graphics import shader_sources
from sim3d.view.render.viewpoint import Viewpoint
from sim3d.view.world import atmosphere
from sim3d.view.world.wear import LOOKS_NEW_ABOVE

WEB = files("sim3d.share") / "web"
# They become one script, in this order.
SCRIPTS = (
    *("vectors", "blobs", "tape", "camera", "graphics", "shadows", "scene"),
    *("picking", "gestures", "chart", "inspector", "player", "main"),
)
SHADERS = ("solid", "wall", "instanced", "sky", "rain", "tint", "depth")


class Clip(NamedTuple):
    """What a page shows of each recording."""

    start: float
    end: float
    camera: Viewpoint
    area: Area


class Page:
    def __init__(self, title: str, clip: Clip, *, is_embedded: bool = False) -> None:
        """One that is embedded in another page waits to be started."""
        self._title, self._clip, self._is_embedded = title, clip, is_embedded
        self._blobs, self._views = Blobs(), list[dict[str, Any]]()

    def add(
        self,
        name: str,
        recording: Recording,
        looks: RoleLooks,
        own_models: Mapping[str, Path],
        progress: Callable[[float], object] = lambda share: None,
    ) -> None:
        (start, end, _, area), blobs = self._clip, self._blobs
        scene = ExportedScene(recording.layout, looks, own_models, area)
        qualities = (recording.snapshot(time).road_quality.min(initial=1) for time in (start, end))
        scenery = meshes.stored_scenery(scene, blobs, has_wear=min(qualities) < LOOKS_NEW_ABOVE)

        step = recording.step * max(1, round(tape.SAMPLE_S / recording.step))
        moves, stories = tape.Tape(blobs, area), Stories(recording, area)
        wetness = float(recording.snapshot(start).is_raining)
        for time in tape.sample_times(start, end, step):
            now = recording.snapshot(time)
            wetness = atmosphere.wetness_after(step, wetness, now.is_raining)
            moves.add(now, scene.pose(still(now), wetness, recording.countdowns(now)), wetness)
            stories.meet(now)
            progress((time - start) / max(end - start, step))

        self._views.append(
            {
                "name": printable(name),
                "credit": recording.layout.credit,
                "step": step,
                # Over a long gap, a guessed path would cut corners.
                "is_blended": recording.step == recording.tick,
                "reels": moves.finish(),
                "scenery": scenery,
                "models": [self._model(scene, each) for each in moves.models],
                "ring": meshes.stored(scene.mark("ring"), blobs),
                "stories": blobs.add_json(stories.until(end)),
            }
        )

    def html(self) -> str:
        contents = self._blobs.add_json(self._contents())
        template = Environment(autoescape=True, undefined=StrictUndefined).from_string(
            (WEB / "page.html").read_text(encoding="utf-8")
        )
        return template.render(
            title=printable(self._title),
            style=(WEB / "page.css").read_text(encoding="utf-8"),
            script=_script(),
            policy=security_policy(),
            contents=contents,
            blobs=self._blobs.texts,
        )

    def _model(self, scene: ExportedScene, instances: Any) -> dict[str, Any]:
        far_off, beyond_m = scene.far_off(instances)
        return {
            "near": meshes.stored(parts_of(instances.node), self._blobs),
            "far": meshes.stored(far_off, self._blobs),
            "far_m": min(beyond_m, meshes.FAR_M),
        }

    def _contents(self) -> dict[str, Any]:
        start, end, camera, area = self._clip
        return {
            "start": start,
            "end": end,
            "is_embedded": self._is_embedded,
            "camera": {
                "eye": camera.at.tolist(),
                "heading": camera.heading,
                "pitch": camera.pitch,
                "focal_length": camera.focal_length,
                "floor_m": camera.floor_m,
            },
            "air": [
                {name: value.tolist() for name, value in atmosphere.air("day", wetness).items()}
                for wetness in (0.0, 1.0)
            ],
            "lost_in_rain_m": atmosphere.LOST_IN_RAIN_M,
            "shaders": {name: shader_sources(name) for name in SHADERS},
            "columns": {"vertex": meshes.VERTEX, "index": meshes.INDEX, "row": tape.ROW},
            "samples_in_a_reel": tape.SAMPLES_IN_A_REEL,
            "views": self._views,
        }


def security_policy() -> str:
    """The browser is to run our script alone, and to fetch nothing."""
    digest = base64.b64encode(hashlib.sha256(_script().encode()).digest()).decode()
    return (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "img-src data:"
    )


@cache
def _script() -> str:
    return "\n".join((WEB / f"{name}.js").read_text(encoding="utf-8") for name in SCRIPTS)
