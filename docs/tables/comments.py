"""Reads what the source says of a name: the comment after it, or the `#:` lines above it."""

import inspect
import re
from collections.abc import Iterable, Iterator
from typing import Any

from docs.tables import table

# A field, an attribute, a member of an enum, a key of a dict, or items of a tuple.
_NAMED = re.compile(r'\*\(("\w+"(?:, "\w+")*)\),|"([\w-]+)"[:,]|(?:self\.)?(\w+)(?::| =)')


def commented(*sources: Any, between: tuple[str, str] | None = None) -> Iterator[tuple[str, str]]:
    """Each commented name in some modules, classes or functions, with its comment.

    Names that share a line are joined by commas. `between` narrows a source to what follows one
    text, up to the next.
    """
    for source in sources:
        text, above = inspect.getsource(source), ""
        if between:
            text = text[text.index(between[0]) :].partition(between[1])[0]
        for line in map(str.strip, text.splitlines()):
            if line.startswith("#:"):
                above += line[2:]
                continue
            comment, above = above.strip() or line.partition("  # ")[2], ""
            if comment and (named := _NAMED.match(line)):
                yield named[named.lastindex].replace('"', ""), comment


def meanings(heading: str, names: Iterable[str], *sources: Any, **narrowing: Any) -> str:
    """A table of those names. One with no comment is a KeyError."""
    comments = {name.lower(): text for name, text in commented(*sources, **narrowing)}
    return table([heading, "Meaning"], [(code(n), sentence(comments[n])) for n in names])


def code(*names: str) -> str:
    return ", ".join(f"`{name}`" for each in names for name in each.split(", "))


def sentence(comment: str) -> str:
    return comment[0].upper() + comment[1:]
