"""Turns words into the letters that ImGui is to draw, which it does one by one from the left."""

import unicodedata
from functools import lru_cache

from arabic_reshaper import ArabicReshaper
from bidi import get_display

RIGHT_TO_LEFT = ("R", "AL")  # Unicode's classes, of Hebrew and Arabic letters
JOINERS = "\u200c\u200d"  # unseen, but they decide which letters join

_reshaper = ArabicReshaper({"ARABIC LIGATURE ALLAH": False})  # which many fonts lack


def has_right_to_left(words: str) -> bool:
    return not words.isascii() and _count(words, RIGHT_TO_LEFT) > 0


def drawable(words: str) -> str:
    """One line. Control characters become spaces, and the private range holds the icons."""
    return _in_drawing_order(words) if has_right_to_left(words) else _printable(words)


def _printable(words: str, kept: str = "") -> str:
    return "".join(
        each if each.isprintable() or each in kept or "\ue000" <= each <= "\uf8ff" else " "
        for each in words
    )


def _count(words: str, classes: tuple[str, ...]) -> int:
    return sum(unicodedata.bidirectional(each) in classes for each in words)


@lru_cache(maxsize=1024)
def _in_drawing_order(words: str) -> str:
    """Most letters set the direction, since an English sentence may begin with such a name."""
    direction = "R" if _count(words, RIGHT_TO_LEFT) > _count(words, ("L",)) else "L"
    ordered = str(get_display(_reshaper.reshape(_printable(words, JOINERS)), base_dir=direction))
    return "".join(each for each in ordered if each not in JOINERS)
