"""Draws one frame with no window. It does without Ursina's application, which is slow to start
and can be started only once."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from panda3d.core import Camera, GraphicsEngine, NodePath, PerspectiveLens, Texture
from PIL import Image

from sim3d.files import atomic_path
from sim3d.network.layout import Layout
from sim3d.view.cameras import Viewpoint
from sim3d.view.city import City
from sim3d.view.errors import ViewError
from sim3d.view.framing import starting_viewpoint
from sim3d.view.graphics import SAMPLES, colour_buffer, make_buffer, offscreen_host
from sim3d.view.playback import Frame, still

if TYPE_CHECKING:
    from sim3d.simulation import Simulation
    from sim3d.simulation.snapshot import Rays


class Studio:
    """A city in an offscreen buffer, of which any number of pictures can be taken."""

    def __init__(self, layout: Layout, size: tuple[int, int]) -> None:
        self._buffer = make_buffer("picture", size, colour_buffer(SAMPLES), offscreen_host(), 1)
        self._film = Texture("film")
        self._buffer.add_render_texture(self._film, self._buffer.RTM_copy_ram)
        scene = NodePath("scene")
        self._camera = scene.attach_new_node(Camera("camera", PerspectiveLens()))
        self._buffer.make_display_region().camera = self._camera
        self._city = City(layout, scene, self._buffer, fine=True)

    def take(self, frame: Frame, viewpoint: Viewpoint, rays: Rays | None = None) -> Image.Image:
        self._city.aim(self._camera, self._camera.node().get_lens(), viewpoint)
        self._city.draw(frame, viewpoint, rays)
        GraphicsEngine.get_global_ptr().render_frame()
        size, pixels = tuple(self._buffer.get_size()), self._film.get_ram_image_as("RGB")
        # OpenGL's rows run from the bottom up.
        return Image.frombytes("RGB", size, bytes(pixels), "raw", "RGB", 0, -1)

    def close(self) -> None:
        self._city.close()
        GraphicsEngine.get_global_ptr().remove_window(self._buffer)


def save_picture(
    simulation: Simulation, path: Path, camera: str, size: tuple[int, int], rays: bool
) -> None:
    layout = simulation.network.layout
    with closing(Studio(layout, size)) as studio:
        frame, viewpoint = still(simulation.snapshot()), starting_viewpoint(camera, layout)
        picture = studio.take(frame, viewpoint, simulation.rays() if rays else None)
    try:
        with atomic_path(path) as scratch:
            picture.save(scratch, compress_level=3, quality=92)
    except OSError as error:
        raise ViewError(f"{path}: cannot be written: {error.strerror or error}") from None
