"""Text as people type it: reading a file, its names and its numbers."""

import re
import unicodedata
from pathlib import Path

from sim3d.errors import LevelError

_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]{1,2})?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,' ][0-9]{3})+(\.[0-9]*)?")
_COULD_BE_GROUPED = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")


def read_text(path: Path, max_bytes: int) -> str:
    """A file's text, with every kind of line end made plain."""
    if path.stat().st_size > max_bytes:
        raise LevelError(f"{path}: larger than the limit of {max_bytes // 10**6} MB")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        cause = f"byte {error.start} is not UTF-8; save the file as UTF-8 text"
        raise LevelError(f"{path}: {cause}") from None


def one_line(text: str) -> str:
    """With single spaces in place of line breaks and control characters."""
    if not text.isprintable():
        text = "".join(" " if unicodedata.category(char) in ("Cc", "Cs") else char for char in text)
    return unicodedata.normalize("NFC", " ".join(text.split()))


def folded(text: str) -> str:
    """Only the letters and digits, in lower case: for comparing names."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def decimal(text: str) -> float:
    """A number with a decimal point or comma."""
    text = unicodedata.normalize("NFKC", text)
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"{text!r:.40} is not a number")
    return float(text.replace(",", "."))


def amount(text: str) -> float:
    """A number that is usually whole and may be large, so that 1,200 is twelve hundred."""
    if _GROUPED.fullmatch(text):
        return float(re.sub(r"[,' ]", "", text))
    if _COULD_BE_GROUPED.fullmatch(text):
        whole = text.replace(".", "")
        raise ValueError(f"{text} could mean {whole} or {float(text):g}; write {whole} if it does")
    return decimal(text)
