"""Text as people type it: reading a file, its names and its numbers."""

import gzip
import math
import re
import unicodedata
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from sim3d.errors import LevelError

# A table has too few letters to tell one code page from another, so only the usual one is tried.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]

_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]{1,2})?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,' ][0-9]{3})+(\.[0-9]*)?")
_COULD_BE_GROUPED = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")


def read_text(path: Path, max_bytes: int) -> str:
    """A file's text, with every kind of line end made plain."""
    return decoded(read_bytes(path, max_bytes))


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """What a file holds, unpacked if it is named .gz."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise LevelError(f"{path}: cannot be unpacked: {error}") from None
    if len(content) > max_bytes:
        raise LevelError(f"{path}: larger than the limit of {max_bytes // 10**6} MB")
    return content


def decoded(content: bytes) -> str:
    match = from_bytes(content, cp_isolation=ENCODINGS, threshold=math.inf).best()
    if match is None:
        raise ValueError("not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return re.sub(r"\r\n?", "\n", str(match))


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
