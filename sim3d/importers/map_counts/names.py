"""Street names as counters abbreviate them, held against those of a map."""

import re
import unicodedata
from typing import NamedTuple

PARTLY_ALIKE = 0.6
_BETWEEN_STREETS = re.compile(r"[&@/+;|×、]|\s(?:and|at|x|und|[-–—]+)\s", re.IGNORECASE)  # noqa: RUF001
_WRITTEN_UMLAUT = re.compile(r"(?<=[aou])e")
_TYPES = (
    "street st str strasse|avenue ave av|road rd|boulevard blvd bd|drive dr|lane ln|way wy|"
    "court ct|place pl platz|parkway pkwy pky|highway hwy|freeway fwy|expressway expy|"
    "terrace ter terr|circle cir|square sq|trail trl|crescent cres|pike pk"
)
_DIRECTIONS = "north n|south s|east e|west w|northeast ne|northwest nw|southeast se|southwest sw"
_OTHERS = (
    "mount mt|fort ft|junior jr|saint st sankt|doctor dr|1 first|2 second|3 third|4 fourth|5 fifth|"
    "6 sixth|7 seventh|8 eighth|9 ninth|10 tenth|11 eleventh|12 twelfth"
)


def _spelt_out(table: str) -> dict[str, str]:
    return {word: words.split()[0] for words in table.split("|") for word in words.split()}


_TYPE_OF, _DIRECTION_OF, _WORD_FOR = map(_spelt_out, (_TYPES, _DIRECTIONS, _OTHERS))


class Street(NamedTuple):
    """ "NE 45th St" has the word 45, the type street and the direction northeast."""

    words: tuple[str, ...]
    type: str
    directions: frozenset[str]


def streets_in(title: str) -> list[Street]:
    """Those of a junction's name, such as "Main St/Oak Rd & Elm Ave"."""
    parts = _BETWEEN_STREETS.split(unicodedata.normalize("NFKC", title))
    return [street for street in map(street_of, parts) if street.words]


def street_of(name: str) -> Street:
    words = _words_in(name)
    directions = set()
    for end in (-1, 0):
        # In "E St" and "North Street", the direction is the name.
        is_name = len(words) < 2 or (len(words) == 2 and words[1] in _TYPE_OF)
        if not is_name and words[end] in _DIRECTION_OF:
            directions.add(_DIRECTION_OF[words.pop(end)])
    sort = _TYPE_OF[words.pop()] if len(words) > 1 and words[-1] in _TYPE_OF else ""
    spelt = (_WORD_FOR.get(w) or _TYPE_OF.get(w) or _DIRECTION_OF.get(w, w) for w in words)
    return Street(tuple(spelt), sort, frozenset(directions))


def _words_in(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name.casefold())
    text = "".join(char for char in letters if not unicodedata.combining(char))
    text = re.sub(r"\(.*?\)|['’]", "", text)  # noqa: RUF001
    text = re.sub(r"\b([ns])\.([ew])\b", r"\1\2", text)
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text)
    text = re.sub(r"(?<=\w\w)(strasse|str|platz)\b", r" \1", text)
    return re.findall(r"[^\W_]+", text)


def likeness(counted: Street, mapped: Street) -> float:
    """From 0, for different streets, to 1. A counter may leave out all but a word of the name."""
    sorts = counted.type, mapped.type
    if not (counted.words and mapped.words) or (all(sorts) and sorts[0] != sorts[1]):
        return 0.0
    if counted.directions and mapped.directions and not counted.directions & mapped.directions:
        return 0.0
    own, other = (_WRITTEN_UMLAUT.sub("", "".join(each.words)) for each in (counted, mapped))
    if own == other:
        return 1.0 if counted.directions <= mapped.directions else 0.9
    initials = "".join(word[0] for word in mapped.words if word not in ("junior", "doctor"))
    is_short_for = (
        set(counted.words) <= set(mapped.words)
        or (len(initials) > 2 and counted.words[0] == initials)
        or (not own.isascii() and other.startswith(own))  # scripts that have no spaces
    )
    return PARTLY_ALIKE * is_short_for
