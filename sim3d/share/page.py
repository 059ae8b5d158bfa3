"""Writes the page: its script, and the panes that it plays side by side."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined

from sim3d.errors import printable
from sim3d.share import meshes, tape
from sim3d.share.blobs import Blobs
from sim3d.share.clip import Clip
from sim3d.view.render.graphics import shader_sources
from sim3d.view.world import atmosphere

WEB = files("sim3d.share") / "web"
# They become one script, in this order.
SCRIPTS = (
    *("vectors", "blobs", "tape", "camera", "graphics", "shadows", "scene", "picking"),
    *("gestures", "chart", "inspector", "player", "screen", "replay", "main"),
)
SHADERS = ("solid", "wall", "instanced", "sky", "rain", "tint", "depth")


def page(
    title: str, clip: Clip, panes: list[dict[str, Any]], blobs: Blobs, *, is_embedded: bool = False
) -> str:
    """One that is embedded in another page waits to be started."""
    contents = blobs.add_json(_setting(clip) | {"is_embedded": is_embedded, "views": panes})
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    return environment.from_string(_read("page.html")).render(
        title=printable(title),
        style=_read("page.css"),
        script=_script(),
        policy=security_policy(),
        contents=contents,
        blobs=blobs.texts,
    )


def security_policy() -> str:
    """The browser is to run our script alone, and to fetch nothing."""
    digest = base64.b64encode(hashlib.sha256(_script().encode()).digest()).decode()
    return (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "img-src data:"
    )


def _setting(clip: Clip) -> dict[str, Any]:
    camera = clip.camera
    return {
        "start": clip.start,
        "end": clip.end,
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
    }


@cache
def _script() -> str:
    return "\n".join(_read(f"{name}.js") for name in SCRIPTS)


def _read(name: str) -> str:
    return (WEB / name).read_text(encoding="utf-8")
