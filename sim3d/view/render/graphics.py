"""Panda3D's settings, its connection to OpenGL, and our shader programs."""

import atexit
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from panda3d.core import (
    FrameBufferProperties,
    GraphicsEngine,
    GraphicsOutput,
    GraphicsPipe,
    GraphicsPipeSelection,
    Shader,
    WindowProperties,
    load_prc_file_data,
)

from sim3d.view.errors import ViewError, names_a_display, no_display, no_opengl

SHADERS = Path(__file__).parent / "shaders"
SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swrast", "software", "basic render")
SAMPLES = 4

SETTINGS = """
# Ursina's axes, which a screenshot uses too, though it never starts Ursina.
coordinate-system y-up-left
# Macs offer nothing between OpenGL 2.1 and this core profile.
gl-version 3 2
framebuffer-stencil true
textures-power-2 none
audio-library-name null
model-cache-dir
print-pipe-types false
notify-level-display fatal
notify-level-device fatal
notify-level-pnmimage error
"""
load_prc_file_data("sim3d", SETTINGS)
# A buffer that outlives its display connection aborts the process as it exits.
atexit.register(GraphicsEngine.get_global_ptr().remove_all_windows)


@cache
def offscreen_host() -> GraphicsOutput:
    """A tiny buffer that holds the OpenGL context in which pictures are drawn."""
    if host := _host_on(_display_pipe()) or _host_on(_pipe("p3headlessgl")):
        return host
    raise no_opengl()


def require_window_system() -> None:
    """Raise a `ViewError` unless the display answers and has OpenGL."""
    pipe = _display_pipe()
    if pipe is not None and not pipe.is_valid():
        raise no_display()
    if pipe is None or offscreen_host().get_pipe() != pipe:
        raise no_opengl()


def renders_in_software() -> bool:
    renderer = offscreen_host().get_gsg().driver_renderer.lower()
    return any(name in renderer for name in SOFTWARE_RENDERERS)


def suitable_quality() -> str:
    if not renders_in_software():
        return "high"
    return "medium" if (os.cpu_count() or 1) >= 8 else "low"


def wait_for_each_frame() -> None:
    """Mesa's software renderer accepts frames faster than it draws them, and queues dozens.

    They hold hundreds of megabytes, and the window freezes for seconds when the queue is full.
    """
    load_prc_file_data("sim3d", "gl-finish true")


def colour_buffer(samples: int) -> FrameBufferProperties:
    wanted = FrameBufferProperties()
    wanted.set_rgba_bits(8, 8, 8, 0)
    wanted.rgb_color, wanted.depth_bits, wanted.stencil_bits = True, 24, 8
    wanted.multisamples = samples
    return wanted


def make_buffer(
    name: str, size: tuple[int, int], wanted: FrameBufferProperties, host: GraphicsOutput, sort: int
) -> GraphicsOutput:
    """An offscreen buffer in the host's context. Those with a lower `sort` are drawn first."""
    engine, pipe = GraphicsEngine.get_global_ptr(), host.get_pipe()
    shape, flags = WindowProperties(size=size), pipe.BF_refuse_window
    buffer = engine.make_output(pipe, name, sort, wanted, shape, flags, host.get_gsg(), host)
    if buffer is None:
        raise ViewError(f"the graphics driver refused a buffer of {size[0]} x {size[1]} pixels")
    return buffer


@contextmanager
def hushed() -> Iterator[None]:
    """Drop what Xlib and graphics drivers print while they start: they bypass `sys.stderr`."""
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


@cache
def program(name: str, features: frozenset[str] = frozenset()) -> Shader:
    """The pair of shaders called `name`, which test for the features with #ifdef."""
    header = "#version 150\n" + "".join(f"#define {each}\n" for each in sorted(features))
    return Shader.make(Shader.SL_GLSL, *(header + source for source in shader_sources(name)))


def shader_sources(name: str) -> list[str]:
    """Vertex, then fragment. A shared page compiles them too, so they are also valid GLSL ES."""
    return [
        "".join((SHADERS / file).read_text(encoding="utf-8") for file in files)
        for files in (("light.glsl", f"{name}.vert"), ("air.glsl", f"{name}.frag"))
    ]


def _display_pipe() -> GraphicsPipe | None:
    return _pipe("pandagl") if names_a_display() else None


@cache
def _pipe(module: str) -> GraphicsPipe | None:
    """None if the module's libraries are missing; invalid if it cannot reach its display."""
    with hushed():
        return GraphicsPipeSelection.get_global_ptr().make_module_pipe(module)


def _host_on(pipe: GraphicsPipe | None) -> GraphicsOutput | None:
    if pipe is None or not pipe.is_valid():
        return None
    engine, shape = GraphicsEngine.get_global_ptr(), WindowProperties(size=(16, 16))
    with hushed():
        host = engine.make_output(pipe, "host", 0, colour_buffer(0), shape, pipe.BF_refuse_window)
    if host is None:
        return None
    context = host.get_gsg()
    glsl = context.driver_shader_version_major, context.driver_shader_version_minor
    return host if glsl >= (1, 50) else None
