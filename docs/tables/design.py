"""The design's tables: the parts of the source, and what the benchmarks printed."""

import ast
import inspect
import tomllib
from pathlib import Path

from docs.tables import table
from sim3d.study.validation import EXPERIMENTS

ROOT = Path(__file__).parents[2]


def _first_paragraph(docstring: str | None) -> str:
    assert docstring, "the manual prints this docstring"
    return docstring.split("\n\n")[0]


def _job(path: Path) -> str:
    source = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    docstring = ast.get_docstring(ast.parse(source.read_text(encoding="utf-8")))
    return _first_paragraph(docstring).split(". ")[0].rstrip(".")


def parts() -> str:
    """In the order that `lint-imports` enforces, the lowest first."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    layers = project["tool"]["importlinter"]["contracts"][0]["layers"]
    paths = [ROOT / "sim3d" / name for layer in reversed(layers) for name in layer.split(" | ")]
    rows = [
        (
            f"`{path.name}{'/' if path.is_dir() else '.py'}`",
            _job(path),
            ", ".join(f"`{each.parent.name}`" for each in sorted(path.glob("*/__init__.py"))),
        )
        for path in paths
    ]
    return table(("In `sim3d/`", "Job", "Folders"), rows)


def experiments() -> str:
    rows = [
        (
            f"`{each.__module__.rpartition('.')[2]}.{each.__name__}`",
            _first_paragraph(inspect.getdoc(each)),
        )
        for each in EXPERIMENTS
    ]
    return table(("In `sim3d/study/validation/`", "Method and reference"), rows)


def measured(name: str) -> str:
    return (ROOT / "docs" / "measured" / f"{name}.txt").read_text(encoding="utf-8").rstrip()
