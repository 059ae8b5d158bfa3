"""Tells which letter is printed on a key. Ursina names keys by their places on a US keyboard."""

from collections.abc import Callable
from string import ascii_lowercase
from typing import Any

from direct.showbase.DirectObject import DirectObject

PLACES = ascii_lowercase + ";,./'[]"  # where some layout has a letter


class Letters(DirectObject):
    """Calls `on_press` with a key's place and its letter, which has " hold" added as it repeats."""

    def __init__(self, window: Any, on_press: Callable[[str, str], object]) -> None:
        super().__init__()
        self._window, self._on_press = window, on_press
        for place in PLACES:
            self.accept(f"raw-{place}", self._press, [place, ""])
            self.accept(f"raw-{place}-repeat", self._press, [place, " hold"])

    def _press(self, place: str, suffix: str) -> None:
        keys = self._window.get_keyboard_map()  # the layout may change while the window is open
        printed = {each: keys.get_mapped_button(each).name for each in PLACES}
        is_latin = set(ascii_lowercase) <= set(printed.values())
        letter = printed[place] if is_latin else place
        if letter in set(ascii_lowercase):
            self._on_press(place, letter + suffix)
