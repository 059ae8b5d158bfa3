"""Draws frames with no window. It does without Ursina's application, which is slow to start and
can be started only once."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from panda3d.core import Camera, GraphicsEngine, NodePath, PerspectiveLens, Texture
from PIL import Image

from sim3d.files import atomic_path
from sim3d.view.errors import ViewError
from sim3d.view.options import QUALITIES, Options
from sim3d.view.playback.source import Source
from sim3d.view.render.graphics import SAMPLES, colour_buffer, make_buffer, offscreen_host
from sim3d.view.session.city import Screen
from sim3d.view.session.session import Session

if TYPE_CHECKING:
    from sim3d.view.panels.board import Board


class Studio:
    """A session in an offscreen buffer, of which any number of pictures can be taken."""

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
        self.board: Board | None = None
        try:
            self.session = Session(source, Screen(self._buffer, scene, node, lens), camera, options)
        except ViewError:
            GraphicsEngine.get_global_ptr().remove_window(self._buffer)
            raise

    def add_panels(self) -> Board:
        """Only when they are needed, so that a plain picture never loads Dear ImGui."""
        from sim3d.view.panels.board import Board

        self.board = self.board or Board(self.session, self._buffer)
        return self.board

    def take(self, after_s: float = 0.0) -> Image.Image:
        """Move the session on by so many seconds, and take its picture."""
        if self.session.has_words:
            self.add_panels()
        self.session.advance(after_s)
        GraphicsEngine.get_global_ptr().render_frame()
        size, pixels = tuple(self._buffer.get_size()), self._film.get_ram_image_as("RGB")
        # OpenGL's rows run from the bottom up.
        return Image.frombytes("RGB", size, bytes(pixels), "raw", "RGB", 0, -1)

    def close(self) -> None:
        if self.board:
            self.board.close()
        self.session.close()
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
