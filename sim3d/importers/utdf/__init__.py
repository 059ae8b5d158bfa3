"""Makes a level of a Synchro UTDF file. `docs/reference/importing.md` says what is kept."""

from pathlib import Path
from typing import Any

from sim3d.errors import counted
from sim3d.garbage import no_garbage_collection
from sim3d.importers.routes import Fit, geh_rows, geh_summary
from sim3d.importers.utdf.choosing import choose
from sim3d.importers.utdf.demand import counted_movements, counts_by_junction, fit_traffic
from sim3d.importers.utdf.notes import Notes
from sim3d.importers.utdf.peaks import with_peaks
from sim3d.importers.utdf.people import fit_walks, people_on_crosswalks
from sim3d.importers.utdf.signals.phasing import add_signals
from sim3d.importers.utdf.source.model import Model
from sim3d.importers.utdf.source.reading import read_model
from sim3d.importers.utdf.source.sections import read_sections
from sim3d.importers.utdf.source.unheeded import note_unheeded
from sim3d.importers.utdf.streets.drafting import document_of
from sim3d.importers.utdf.streets.parts import Plan
from sim3d.importers.utdf.streets.repairs import fit_to_compiler
from sim3d.importers.utdf.streets.roads import Draft
from sim3d.importers.utdf.streets.tracing import trace
from sim3d.importers.utdf.volumes import cap_impossible
from sim3d.importers.utdf.writing import written
from sim3d.importers.writing import Imported
from sim3d.level import Level
from sim3d.level.reading import level_from_document
from sim3d.network import build_network

__all__ = ["import_utdf"]

RUN_S = 3600  # the hour that the volumes are for


def import_utdf(path: Path, *, junction: str | None = None) -> Imported:
    """`junction` lists node numbers, ranges of them and street names, with commas between."""
    with no_garbage_collection():
        return _import(path, junction)


def _import(path: Path, junction: str | None) -> Imported:
    sections, notes = read_sections(path), Notes()
    model = read_model(sections, notes)
    chosen = choose(model, junction)
    note_unheeded(sections, model, chosen, notes)
    cap_impossible(model, chosen, notes)
    plan = trace(model, chosen, notes)
    draft, diagnosis, cache = fit_to_compiler(plan, model, notes)
    add_signals(plan, model, draft, diagnosis, notes)

    source = f"{path}: the level made of it"
    network = build_network(level_from_document(document_of(draft), source), cache)
    movements = counted_movements(plan, draft, network, notes)
    for name, counts in counts_by_junction(movements, "volume").items():
        draft.junctions[name]["counts"] = counts
    document = document_of(draft)
    level = level_from_document(document, source)
    fit = fit_traffic(level, network, movements)
    people = people_on_crosswalks(plan, model, draft, notes)
    document["arrivals"] = with_peaks(fit.arrivals, movements, notes)
    document["pedestrian_arrivals"] = fit_walks(network, list(level.gates), people, notes)
    document["settings"] |= {"run_s": RUN_S, "speed_signs": "kmh" if model.is_metric else "mph"}

    lines = [_read_line(plan, model, level), *_demand_lines(document, draft, level, fit)]
    return written(_title(path, junction), [*lines, *(notes | draft.notes).lines()], document)


def _title(path: Path, junction: str | None) -> str:
    name = path.name.partition(".")[0].replace("_", " ").strip() or "Synchro"
    return name[0].upper() + name[1:] + (f": {junction}" if junction else "")


def _read_line(plan: Plan, model: Model, level: Level) -> str:
    specs = [level.junctions[place.name] for place in plan.junctions]
    signals = [spec for spec in specs if spec.control == "signal"]
    own = [spec for spec in signals if not spec.controller]
    kinds = {
        "pretimed": sum(not spec.actuated for spec in own),
        "coordinated-actuated": sum(spec.actuated and bool(spec.cycle_s) for spec in own),
        "free actuated": sum(spec.actuated and not spec.cycle_s for spec in own),
        "on another's controller": len(signals) - len(own),
    }
    by_kind = ", ".join(f"{count} {kind}" for kind, count in kinds.items() if count)
    length_km = sum(street.length_m for street in plan.streets) / 1000
    return (
        f"Read {counted(len(specs), 'junction')} and {length_km:,.1f} km of street, in "
        f"{'metres' if model.is_metric else 'feet'}, with {counted(len(signals), 'signal')}"
        + (f": {by_kind}." if signals else ".")
    )


def _demand_lines(document: dict[str, Any], draft: Draft, level: Level, fit: Fit) -> list[str]:
    if not fit.arrivals:
        return ["The file has no volumes here, so the level has no traffic."]
    vehicles, people = (
        sum(stream["per_hour"] for stream in streams)
        for streams in (fit.arrivals, document["pedestrian_arrivals"])
    )
    lines = [
        f"{vehicles:,.0f} vehicles an hour on {counted(len(fit.arrivals), 'route')}, and "
        f"{people:,.0f} people. {geh_summary(geh_rows(level, fit.fitted))}"
    ]
    if flows := draft.driveways.values():
        joining, leaving = (sum(max(way * flow, 0) for flow in flows) for way in (1, -1))
        lines.append(
            f"Where volumes do not balance between junctions, {counted(len(flows), 'driveway')} "
            f"bring about {joining:,.0f} vehicles an hour and take {leaving:,.0f}."
        )
    return lines
