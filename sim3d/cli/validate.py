"""`sim3d validate`."""

import json
from typing import Annotated

import typer

from sim3d.cli.progress import progress_bar


def validate(
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
) -> None:
    """Measure the engine against traffic theory. Exits with 1 if a result is out of range."""
    from sim3d.study.validation import EXPERIMENTS

    results = []
    with progress_bar(len(EXPERIMENTS)) as progress:
        for done, experiment in enumerate(EXPERIMENTS, start=1):
            results += experiment()
            progress(done)
    if as_json:
        print(json.dumps([result._asdict() for result in results], indent=2))
    else:
        print(f"{'Experiment':<48}{'Measured':>9}{'Reference':>11}  Accepted")
        for each in results:
            digits = 0 if each.reference > 100 else 1 if each.reference > 5 else 2
            figures = each.measured, each.low, each.high, each.reference
            measured, low, high, reference = (f"{value:.{digits}f}" for value in figures)
            verdict = "" if each.passes else "  OUT OF RANGE"
            print(
                f"{each.name:<48}{measured:>9}{reference:>11}  {low} to {high} {each.unit}{verdict}"
            )
    if not all(result.passes for result in results):
        raise typer.Exit(1)
