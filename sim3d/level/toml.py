"""Parses TOML that a user gave, refusing quickly what would take the parser gigabytes."""

import re
import tomllib
from typing import Any

MAX_DEPTH = 32
TOO_DEEP = "nested too deeply; a level needs 5 levels at most"
# tomllib's time and memory grow with the square of the number of parts in a dotted key.
_KEY_PART = r"""(?:[A-Za-z0-9_-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+{_KEY_PART}[ \t]*+){{{MAX_DEPTH}}}")


def parse_toml(text: str) -> dict[str, Any]:
    """Raises a ValueError that gives the cause."""
    if deep := _DEEP_KEY.search(text):
        raise ValueError(f"line {text.count(chr(10), 0, deep.start()) + 1}: a key is {TOO_DEEP}")
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise ValueError(f"not valid TOML: {error}") from None
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
