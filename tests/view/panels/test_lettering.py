"""Names in scripts that read from the right."""

import unicodedata
from contextlib import closing

import pytest
from imgui_bundle import imgui

from sim3d import Simulation
from sim3d.view import Options
from sim3d.view.capture.picture import Studio
from sim3d.view.panels import widgets
from sim3d.view.panels.lettering import drawable
from sim3d.view.playback.source import Playback
from tests.levels import road

STREET, HERZL = "רחוב", "הרצל"


@pytest.mark.parametrize(
    ("typed", "from_the_left"),
    [
        (f"{STREET} {HERZL} 12", f"12 {HERZL[::-1]} {STREET[::-1]}"),
        (f"{STREET} ({HERZL})", f"({HERZL[::-1]}) {STREET[::-1]}"),
        (f"{HERZL} is closed.", f"{HERZL[::-1]} is closed."),
        (f"{STREET}\n{HERZL}", f"{HERZL[::-1]} {STREET[::-1]}"),
        ("Rue de l'Église", "Rue de l'Église"),
    ],
)
def test_hebrew_reads_from_the_right_and_numbers_and_english_from_the_left(typed, from_the_left):
    assert drawable(typed) == from_the_left


def test_arabic_letters_take_the_forms_that_join():
    assert [unicodedata.name(each).removeprefix("ARABIC LETTER ") for each in drawable("شارع")] == [
        *("AIN ISOLATED FORM", "REH ISOLATED FORM", "ALEF FINAL FORM", "SHEEN INITIAL FORM")
    ]


def test_a_wrapped_name_begins_on_its_top_line(opengl, monkeypatch):
    drawn, size = [], (320, 240)
    monkeypatch.setattr(imgui, "text_unformatted", drawn.append)
    playback = Playback(Simulation(road(f'name = "{STREET}"')))

    with closing(Studio(playback, size, options=Options(quality="low"))) as studio:
        canvas = studio.add_panels().canvas
        with canvas.drawing(size, 0.1), widgets.panel("narrow", (0, 0), width_px=100):
            widgets.text(f"{STREET} {HERZL} {HERZL} {HERZL} {HERZL}", wrapped=True)

    top, *lower = drawn[-1].splitlines()
    assert lower and top.endswith(STREET[::-1])
