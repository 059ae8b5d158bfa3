"""Errors that mean bad input rather than a fault in the program, and words for messages."""

from collections.abc import Iterable
from difflib import get_close_matches


class LevelError(ValueError):
    """A level cannot be read or built. The message names the file, the place and the cause."""


class RecordingError(ValueError):
    """A folder cannot be read as a recording. The message names the file and the cause."""


class ShareError(ValueError):
    """A run cannot be made into a page. The message names the option that would let it."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, or a few of them."""
    names = list(known)
    if close := get_close_matches(name.lower(), names, n=1):
        return f"did you mean {close[0]!r}?"
    return "choose from: " + (", ".join(names[:12]) or "(none)") + (", ..." * (len(names) > 12))


def listed(words: Iterable[str], last: str = "and", *, most: int | None = None) -> str:
    """As in "a, b and c". Those beyond `most` become "more"."""
    items = list(words)
    if most is not None and len(items) > most:
        items[most:] = ["more"]
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def printable(text: str) -> str:
    """One line that a terminal shows and does not obey: control characters are spelt out."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
