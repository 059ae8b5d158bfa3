"""Picks one of a sheet's junctions by what the user calls it."""

from sim3d.importers.counts.sheets import Junction
from sim3d.importers.text import folded, one_line

MAX_JUNCTIONS_SHOWN = 50


def choose_junction(junctions: list[Junction], wanted: str | None) -> Junction:
    found = junctions if wanted is None else _matches(junctions, wanted)
    if len(found) == 1:
        return found[0]
    if wanted is None:
        cause = f"holds {len(found)} junctions"
    elif junctions == [("", "")]:
        raise ValueError("names no junction, so leave out --junction")
    else:
        cause = f"{len(found) or 'no'} junction{'s match' if found else ' matches'} {wanted!r}"
    names = [label_of_junction(each) for each in found or junctions]
    shown = [*names[:MAX_JUNCTIONS_SHOWN], *["and more"] * (len(names) > MAX_JUNCTIONS_SHOWN)]
    raise ValueError("\n  ".join([f"{cause}; choose one with `sim3d import --junction`:", *shown]))


def _matches(junctions: list[Junction], wanted: str) -> list[Junction]:
    """Exactly; or else but for case and punctuation; or else by words of the name."""
    text, words = one_line(wanted), [folded(word) for word in wanted.split()]
    return (
        [each for each in junctions if text in (*each, label_of_junction(each))]
        or [each for each in junctions if folded(text) in filter(None, map(folded, each))]
        or [each for each in junctions if any(words) and all(w in folded(each[0]) for w in words)]
    )


def label_of_junction(junction: Junction) -> str:
    name, number = junction
    return f"{name} ({number})" if name and number else name or number or "(no name)"
