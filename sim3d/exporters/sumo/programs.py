"""Finds SUMO's own programs, and has one of them build the network."""

import os
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path
from xml.etree.ElementTree import Element

from sim3d.exporters.sumo.documents import write

_OPTIONS = {"nodes": "-n", "edges": "-e", "connections": "-x", "tlLogics": "-i"}
_AS_WRITTEN = (
    "--no-turnarounds",
    "--offset.disable-normalization",
    "--walkingareas",
    "--xml-validation=never",
    "--no-warnings",
)


def program(name: str) -> str:
    """That of the `eclipse-sumo` package, or else of an installed SUMO."""
    package = find_spec("sumo")
    homes = [*((package and package.submodule_search_locations) or ()), os.environ.get("SUMO_HOME")]
    folders = [str(Path(home, "bin")) for home in homes if home]
    found = shutil.which(name, path=os.pathsep.join([*folders, os.environ.get("PATH", "")]))
    if not found:
        raise ValueError(f"SUMO's {name} is not installed; get it with: pip install 'sim3d[sumo]'")
    return found


def environment(path: str) -> dict[str, str]:
    """For one of SUMO's programs, which finds its map projections by it."""
    projections = Path(path).parents[1] / "data" / "proj"
    known = dict.fromkeys(("PROJ_DATA", "PROJ_LIB"), str(projections))
    return (known if projections.is_dir() else {}) | dict(os.environ)


def build_net(documents: list[Element], net: Path, keeps_left: bool) -> None:
    """The plain files are left in the net's folder."""
    command = [program("netconvert"), *_AS_WRITTEN, *["--lefthand"] * keeps_left, "-o", net.name]
    for document in documents:
        write(document, net.with_name(f"{document.tag}.xml"))
        command += [_OPTIONS[document.tag], f"{document.tag}.xml"]
    done = subprocess.run(
        command,
        cwd=net.parent,
        env=environment(command[0]),
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        errors = (line for line in done.stderr.splitlines() if line.startswith("Error"))
        cause = next(errors, f"it ended with code {done.returncode}")
        raise ValueError(f"SUMO's netconvert could not build the streets: {cause}")
    # Its opening comment holds the time of day, and so no two exports would be the same.
    before, _, rest = net.read_bytes().partition(b"<!--")
    net.write_bytes(before + rest.partition(b"-->")[2].lstrip())
