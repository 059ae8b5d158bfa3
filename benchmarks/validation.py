"""Rewrites the manual's validation table and plots from `sim3d validate --json`."""

import json
import re
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

MEASURED = Path(__file__).parents[1] / "docs" / "measured"
HEAD = "| Experiment | Measured | Reference | Accepted | Unit |\n|---|---|---|---|---|\n"
# A plot's file, and for each of its panels: the title, and a pattern that picks its results and
# finds their labels.
PLOTS = {
    "signals": {
        "Saturation flow, by tick": r"Saturation flow(?: at a (.*) tick)?",
        "Signal delay against Webster, by v/c": r"Signal delay at v/c (.*)",
    },
    "signs": {
        "Give-way capacity, by major flow": r"Give-way capacity, (\w+), against (\d+) veh/h",
        "Roundabout entry, by lanes and flow": r"Roundabout entry, (.*), against (\d+) veh/h",
    },
    "turns": {
        "Permitted left, by oncoming flow": r"Permitted left against (\d+) veh/h",
        "Right turn, by people an hour": r"Right turn through (\d+) people/h",
    },
    "walking": {
        "Pedestrian wait, by WALK time": r"Pedestrian wait with (.*) of WALK",
        "Walking speed, by people/m²": r"Walking speed at (.*) people/m2",
    },
}
DEFAULT_TICK = "0.1 s"

Result = dict[str, Any]


def table(results: list[Result]) -> str:
    def row(result: Result) -> str:
        digits = 0 if result["reference"] > 100 else 1 if result["reference"] > 5 else 2
        measured, reference, low, high = (
            f"{result[key]:,.{digits}f}" for key in ("measured", "reference", "low", "high")
        )
        verdict = "" if result["low"] <= result["measured"] <= result["high"] else " (out of range)"
        cells = result["name"], measured + verdict, reference, f"{low} to {high}", result["unit"]
        return f"| {' | '.join(cells)} |\n"

    return HEAD + "".join(map(row, results))


def plot(panels: dict[str, str], results: list[Result], path: Path) -> None:
    figure = Figure(figsize=(8, 3), layout="constrained")
    for axes, (title, pattern) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        chosen = {
            "\n".join(match.groups(DEFAULT_TICK)): result
            for result in results
            if (match := re.fullmatch(pattern, result["name"]))
        }
        if not chosen:
            sys.exit(f"no result is named like {pattern!r}")
        low, high, reference, measured = (
            [result[key] for result in chosen.values()]
            for key in ("low", "high", "reference", "measured")
        )
        labels, spans = list(chosen), [top - bottom for bottom, top in zip(low, high, strict=True)]
        axes.bar(labels, spans, 0.5, low, color="#d5e3f0", label="Accepted")
        axes.plot(labels, reference, "_", color="#34506b", markersize=20, label="Reference")
        axes.plot(labels, measured, "o", color="#d1491f", label="sim3d")
        unit = next(iter(chosen.values()))["unit"]
        axes.set(title=title, ylabel=unit, ylim=(0, 1.1 * max(high + measured)))
        axes.set_xlim(-0.7, len(labels) - 0.3)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    # Text stays text, and equal results give equal files.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": path.stem}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "results", nargs="?", type=Path, help="saved JSON, to use in place of a run"
    )
    saved = parser.parse_args().results
    words = [sys.executable, "-m", "sim3d", "validate", "--json"]
    text = saved.read_bytes() if saved else subprocess.run(words, stdout=subprocess.PIPE).stdout
    results = json.loads(text)
    (MEASURED / "validation.txt").write_text(table(results), encoding="utf-8")
    for name, panels in PLOTS.items():
        plot(panels, results, MEASURED / f"{name}.svg")


if __name__ == "__main__":
    main()
