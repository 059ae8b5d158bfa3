"""The report's ring-and-barrier diagrams."""

from sim3d import Simulation
from sim3d.study import Variant, compare, variants
from sim3d.study.report.timing import diagram
from sim3d.study.sheets.junctions import sheets_of
from tests.engine.signals.sheets import STARTS_S, sheet
from tests.study.test_comparing import Page


def drawn(variant):
    study = compare([variant], 1, 1, warm_up=0, workers=1)
    return study, diagram(study.designs[0], "centre", sheets_of(study.designs[0]))


def test_the_diagram_shows_what_the_signals_do():
    (variant,) = variants("main_street", plans=["lpi"])
    ((slot, _),), city = drawn(variant)[1].rings, Simulation(variant.level)
    signals = {"centre:main_west": slot.spans, "centre:mill_north:walk": slot.walk_spans}

    assert slot.served[0][1:] == (
        ["(EBL)", "EBT", "EBR", "(WBL)", "WBT", "WBR"],
        ["north", "south"],
    )
    for second in range(90):
        city.run(second + 0.45 - city.time)
        for signal, spans in signals.items():
            aspects = [s.aspect for s in spans if 0 <= city.time - s.start_s < s.length_s]
            shown = city.snapshot().signals[signal]
            assert aspects == ([] if shown in ("red", "dont_walk") else [shown])


def test_a_sheet_is_drawn_in_rings_with_its_barriers_and_its_short_times(tmp_path):
    changes = {2: {"permitted": ["west left"], "yellow_s": 2}}
    study, made = drawn(Variant("sheet", sheet(changes=changes, coordinated=[2, 6], offset_s=12)))
    slots = {slot.phase.number: slot for ring in made.rings for slot in ring}
    study.write(tmp_path, replay=False)

    assert [[slot.phase.number for slot in ring] for ring in made.rings] == [
        [1, 2, 3, 4],
        [5, 6, 7, 8],
    ]
    assert {number: slot.phase.start_s for number, slot in slots.items()} == STARTS_S
    assert (sorted(made.barriers_s), made.cycle_s, made.offset_s) == ([0, 50], 100, 12)
    assert [slots[n].served[0].movements for n in (5, 2)] == [["EBL"], ["(EBL)", "EBT", "EBR"]]
    assert "yellow by 1.0 s in phase 2" in made.notes[0]
    assert made.notes[0] in Page(tmp_path / "report.html").text
