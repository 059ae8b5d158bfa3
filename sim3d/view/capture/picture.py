"""Draws frames with no window. It does without Ursina's application, which is slow to start and
can be started only once."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from panda3d.core import Camera, GraphicsEngine, NodePath, PerspectiveLens, Texture
from PIL import Image

from sim3d.files import atomic_path
from sim3d.view.errors import ViewError
from sim3d.view.options import QUALITIES, Options
from sim3d.view.playback.source import Source
from sim3d.view.render.graphics import SAMPLES, colour_buffer, make_buffer, offscreen_host
from sim3d.view.session.city import Screen
from sim3d.view.session.session import Show


class Studio:
    """A show in an offscreen buffer, of which any number of pictures can be taken."""

    def __init__(
        self,
        source: Source,
        size: tuple[int, int],
        camera: str = "aerial",
        options: Options | None = None,
    ) -> None:
        options = options or Options()
        options = replace(options, quality=options.quality or "high")
        samples = SAMPLES * QUALITIES[str(options.quality)].smooth_edges
        self._buffer = make_buffer("picture", size, colour_buffer(samples), offscreen_host(), 1)
        self._film = Texture("film")
        self._buffer.add_render_texture(self._film, self._buffer.RTM_copy_ram)
        scene, lens = NodePath("scene"), PerspectiveLens()
        node = scene.attach_new_node(Camera("camera", lens))
        self._buffer.make_display_region().camera = node
        try:
            self.show = Show(source, Screen(self._buffer, scene, node, lens), camera, options)
        except ViewError:
            GraphicsEngine.get_global_ptr().remove_window(self._buffer)
            raise

    def take(self, after_s: float = 0.0) -> Image.Image:
        """Move the show on by so many seconds, and take its picture."""
        self.show.advance(after_s)
        GraphicsEngine.get_global_ptr().render_frame()
        size, pixels = tuple(self._buffer.get_size()), self._film.get_ram_image_as("RGB")
        # OpenGL's rows run from the bottom up.
        return Image.frombytes("RGB", size, bytes(pixels), "raw", "RGB", 0, -1)

    def close(self) -> None:
        self.show.close()
        GraphicsEngine.get_global_ptr().remove_window(self._buffer)


def save_picture(
    source: Source, path: Path, camera: str, size: tuple[int, int], options: Options
) -> None:
    with closing(Studio(source, size, camera, options)) as studio:
        picture = studio.take()
    try:
        with atomic_path(path) as scratch:
            picture.save(scratch, compress_level=3, quality=92)
    except OSError as error:
        raise ViewError(f"{path}: cannot be written: {error.strerror or error}") from None
