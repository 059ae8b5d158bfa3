"""Turns pictures into an MP4 or a GIF file as they come, so a long film needs no more memory."""

import tempfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import av
import av.filter
from PIL import Image

BT_709 = 1  # the colours that players expect, by FFmpeg's number for them


def write_mp4(pictures: Iterable[Image.Image], path: Path, size: tuple[int, int], fps: int) -> None:
    """H.264, in the form that browsers, phones and slides all play."""
    with _open(path, "w", "mp4", movflags="faststart") as film:
        stream = _stream(film, "libx264", size, fps, "yuv420p", crf="20", preset="veryfast")
        codec = stream.codec_context
        codec.colorspace = codec.color_primaries = codec.color_trc = BT_709
        frames = (
            each.reformat(format="yuv420p", dst_colorspace="ITU709")
            for each in _frames(pictures, fps)
        )
        _encode(frames, stream)


def write_gif(pictures: Iterable[Image.Image], path: Path, size: tuple[int, int], fps: int) -> None:
    """One set of colours for the whole film, so that nothing flickers and what is still is free.

    They are known only at the end, so the pictures wait in a file beside the film.
    """
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        reel = Path(folder, "reel.nut")
        with _open(reel, "w", "nut") as kept:
            _encode(_frames(pictures, fps), _stream(kept, "utvideo", size, fps, "gbrp"))
        (palette,) = _filtered("palettegen", "", _reread(reel, fps))
        with closing(_reread(reel, fps)) as kept, _open(path, "w", "gif") as film:
            frames = _filtered("paletteuse", "dither=none", kept, palette)
            _encode(frames, _stream(film, "gif", size, fps, "pal8"))


def _open(path: Path, mode: Any, container: str, **options: str) -> Any:
    """By its full name: FFmpeg would take whatever precedes a colon for a protocol."""
    return av.open(str(path.absolute()), mode, container, container_options=options)


def _reread(reel: Path, fps: int) -> Generator[Any, None, None]:
    with _open(reel, "r", "nut") as kept:
        yield from _frames((each.to_image() for each in kept.decode(video=0)), fps)


def _filtered(name: str, settings: str, frames: Iterator[Any], *constants: Any) -> Iterator[Any]:
    """Through one of FFmpeg's filters. The constants are single frames for its other inputs."""
    first, graph = next(frames), av.filter.Graph()
    middle, sink, inputs = graph.add(name, settings), graph.add("buffersink"), []
    for at, each in enumerate([first, *constants]):
        inputs.append(
            graph.add_buffer(None, each.width, each.height, each.format, None, first.time_base)
        )
        inputs[at].link_to(middle, 0, at)
    middle.link_to(sink)
    graph.configure()
    for source, constant in zip(inputs[1:], constants, strict=True):
        source.push(constant)
        source.push(None)
    for frame in chain([first], frames, [None]):
        inputs[0].push(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                yield sink.pull()


def _frames(pictures: Iterable[Image.Image], fps: int) -> Iterator[Any]:
    for index, picture in enumerate(pictures):
        frame = av.VideoFrame.from_image(picture)
        frame.pts, frame.time_base = index, Fraction(1, fps)
        yield frame


def _stream(
    film: Any, codec: str, size: tuple[int, int], fps: int, pixels: str, **options: str
) -> Any:
    stream = film.add_stream(codec, fps, options)
    coder = stream.codec_context
    (coder.width, coder.height), coder.pix_fmt = size, pixels
    return stream


def _encode(frames: Iterable[Any], stream: Any) -> None:
    for frame in frames:
        stream.container.mux(stream.encode(frame))
    stream.container.mux(stream.encode(None))
