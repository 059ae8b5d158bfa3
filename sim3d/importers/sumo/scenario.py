"""Reads a SUMO configuration and its network, and opens the other files that it names."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from sumolib.miscutils import parseTime
from sumolib.net import NetReader

from sim3d.errors import LevelError

MAX_FILE_MB = 200  # once unpacked
MAX_DEPTH = 20
_SYNONYMS = {
    **dict.fromkeys(("n", "net"), "net-file"),
    **dict.fromkeys(("r", "routes"), "route-files"),
    **dict.fromkeys(("a", "additional"), "additional-files"),
    **{"b": "begin", "e": "end"},
}


@dataclass
class Scenario:
    path: Path
    net: Any  # sumolib's, with internal edges, crossings and programs
    is_left_hand: bool = False
    logics: list[Element] = field(default_factory=list)  # its <tlLogic>s, of which it keeps little
    route_files: list[Path] = field(default_factory=list)
    additional_files: list[Path] = field(default_factory=list)
    begin_s: float = 0.0
    end_s: float | None = None
    options: dict[str, str] = field(default_factory=dict)  # all that the configuration sets

    @property
    def net_file(self) -> Path:
        return (_files(self.path, self.options, "net-file") or [self.path])[0]


def read_scenario(path: Path) -> Scenario:
    """Of a configuration, or of a bare network."""
    root = _root_of(path)
    if root.tag == "net":
        return Scenario(path, *_read_net(path))
    if not root.tag.lower().endswith("configuration"):
        raise LevelError(f"{path}: not a SUMO configuration or network; it holds <{root.tag}>")
    options = _options_of(path)
    nets, routes, additional = (
        _files(path, options, key) for key in ("net-file", "route-files", "additional-files")
    )
    if len(nets) != 1:
        raise LevelError(f"{path}: net-file must name one network")
    begin_s, end_s = (_time_of(path, options, key) for key in ("begin", "end"))
    if end_s is not None and end_s <= (begin_s or 0):
        raise LevelError(f"{path}: end must come after begin")
    return Scenario(path, *_read_net(nets[0]), routes, additional, begin_s or 0, end_s, options)


def elements(path: Path) -> Iterator[Element]:
    """The children of a file's root, each whole, one at a time."""
    root = None
    for event, element, depth in _events(path):
        root = element if root is None else root
        if event == "end" and depth == 1:
            yield element
            root.remove(element)


def seconds_of(text: str) -> float:
    """Of a time as SUMO writes it: in seconds, or as h:m:s or d:h:m:s."""
    try:
        seconds = float(parseTime(text.strip()))
    except (ValueError, TypeError):
        seconds = float("nan")
    if not abs(seconds) < 1e12:
        raise ValueError(f"{text!r} is not a time")
    return seconds


def _options_of(path: Path) -> dict[str, str]:
    options = {}
    for option in (each for section in elements(path) for each in section.iter()):
        if value := option.get("value", option.get("v", (option.text or "").strip())):
            options[_SYNONYMS.get(option.tag, option.tag)] = value
    return options


def _files(path: Path, options: dict[str, str], key: str) -> list[Path]:
    names = (name.strip() for name in re.split("[,;]", options.get(key, "")))
    files = [path.parent / unquote(name).replace("\\", "/") for name in names if name]
    for file in (file for file in files if not file.is_file()):
        raise LevelError(f"{path}: {key} names {file}, and there is no such file")
    return files


def _time_of(path: Path, options: dict[str, str], key: str) -> float | None:
    """None if it is left out, or is negative, which is how SUMO says so."""
    try:
        seconds = seconds_of(options.get(key, "-1"))
    except ValueError as error:
        raise LevelError(f"{path}: {key}: {error}") from None
    return seconds if seconds >= 0 else None


def _read_net(path: Path) -> tuple[Any, bool, list[Element]]:
    """The network, whether it drives on the left, and its signal programs."""
    root = _root_of(path)
    if root.tag != "net":
        raise LevelError(f"{path}: not a SUMO network; it holds <{root.tag}>")
    reader = NetReader(withPrograms=True, withPedestrianConnections=True, withInternal=True)
    logics = []
    for event, element, depth in _events(path):
        if event == "start":
            with _naming(path, element):
                reader.startElement(element.tag, element.attrib)
        else:
            reader.endElement(element.tag)
            if element.tag == "tlLogic":
                logics.append(element)
            elif depth == 1:
                element.clear()
    with _naming(path, Element("crossing")):
        reader.endDocument()
    net = reader.getNet()
    for node in (node for node in net.getNodes() if node.getType() is None):
        raise LevelError(f"{path}: an edge ends at the junction {node.getID()!r}, which is missing")
    return net, root.get("lefthand", "").lower() in ("true", "1"), logics


@contextmanager
def _naming(path: Path, element: Element) -> Iterator[None]:
    try:
        yield
    except (KeyError, IndexError, ValueError, AttributeError) as error:
        names = (element.get(key) for key in ("id", "from", "to"))
        part = " ".join([f"<{element.tag}>", *filter(None, names)])
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise LevelError(f"{path}: {part}: {cause}") from None


def _root_of(path: Path) -> Element:
    return next(_events(path))[1]


def _events(path: Path) -> Iterator[tuple[str, Element, int]]:
    """Each start and end of an element, with how many others it lies in."""
    depth = 0
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            for event, element in ElementTree.iterparse(file, ("start", "end")):
                depth -= event == "end"
                _check_limits(path, file, depth)
                yield event, element, depth
                depth += event == "start"
    except ElementTree.ParseError as error:
        raise LevelError(f"{path}: broken XML: {error}") from None
    except (OSError, EOFError, LookupError, zlib.error) as error:
        raise LevelError(f"{path}: cannot be read: {error}") from None


def _check_limits(path: Path, file: IO[bytes] | gzip.GzipFile, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise LevelError(f"{path}: its elements are nested over {MAX_DEPTH} deep")
    if file.tell() > MAX_FILE_MB * 1e6:
        raise LevelError(f"{path}: it holds over {MAX_FILE_MB} MB")
