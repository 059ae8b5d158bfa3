"""What a heading says of its counts: from where, turning which way, and of what."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from sim3d.errors import listed
from sim3d.importers.compass import BOUNDS, COMES_FROM

LIGHT, HEAVY, BICYCLES, PEOPLE = "light", "heavy", "bicycles", "people"
ALL, PCU, UNSAID = "all", "pcu", ""  # of every class; in passenger car units; with no class named
MAX_LABEL = 200

# Spellings of several words, made into one. They are replaced in this order.
_PHRASES = {
    r"\b(north|south) ?(east|west) ?(bound)?\b": r"\1\2",
    r"\b(north|south|east|west) bound\b": r"\1bound",
    r"\b([nsew]) (?:b|bound)\b": r"\1b",
    r"\bfrom (?:the )?([nsew])(?:orth|outh|ast|est)?\b": r"\1leg",
    r"\b([nsew])(?:orth|outh|ast|est)? (?:leg|arm|side|approach|appr|app)\b": r"\1leg",
    r"\b([nsew])(?:orth|outh|ast|est)? (?:cross ?walk|x ?walk|crossing)\b": r"\1leg crosswalk",
    r"\b(?:leg|arm|crosswalk) ([nsew])(?:orth|outh|ast|est)?$": r"\1leg",
    r"\bu (turns?)\b": r"u\1",
    r"\b(?:right|rt) (?:turns? )?on red\b|\brtor\b": "right rtor",
    r"\b(?:hard|bear|slight|sharp|soft) (left|right)\b": r"oblique\1",
    r"\b(?:counter|anti) ?clockwise\b": "ccw",
    r"\b(?:(?:veh|vehs|vehicles?|peds?) (?:per )?|per )(?:h|hr|hour)\b": "vph",
    r"\b(?:hourly )?(?:flow )?rates?\b|\bhourly\b(?! total)": "vph",
    r"\bon (?:the )?road\b|\bhourly(?= total)": "",
    r"\b([nsew]b) ?p$": r"\1 peds",
    r"\b([nsew]b) ?(l?)tr\b": r"\1 \2 t r",
    r"\bpcus? (?:per )?(?:h|hr|hour)\b": "pcu vph",
    r"\blight (?:goods|trucks?)\b": "lgv",
    r"\bheavy goods\b": "hgv",
    r"\bsingle unit\b": "su",
    r"\bmotor ?(?:bikes?|cycles?)\b|\bm ?cl?\b": "motorcycle",
    r"\b(?:pedal ?cycles?|p ?cl|p c)\b": "bicycle",
    r"\bmotor vehicles?\b": "all",
    r"\b(?:large )?([2-9]) axles?\b": r"axle\1",
    r"\b(ogv|class) ([0-9]{1,2})\b": r"\1\2",
}
_TURNS = {
    "L": "l|lt|lft|left|lefts|leftturn",
    "T": "t|th|thr|thru|through|straight|ahead",
    "R": "r|rt|rght|right|rights|rightturn",
    "U": "u|ut|uturn|uturns|utrn|utrns",
}
_CLASSES = {
    LIGHT: "cars?|autos?|lights?|passenger|pc|pv|lv|lgv|vans?|taxis?|suvs?|pickups?|motorcycle|"
    "others?|unshifted|class[1-3]",
    HEAVY: "trucks?|lorry|lorries|heavy|heavys|heavies|hv|hgvs?|ht|su|semis?|mediums?|articulated|"
    "ogv[12]?|bus|buses|busses|psv|coach|coaches|axle[2-9]|class(?:[4-9]|1[0-3])",
    BICYCLES: "bikes?|bicycles?|bicyclists?|cyclists?|cycles",
    PEOPLE: "peds?|pedestrians?|people|walkers?",
    ALL: "all|tot|totals?|combined|sum",
    PCU: "pcus?|pces?",
}
_TURN, _CLASS = "|".join(_TURNS.values()), "|".join(_CLASSES.values())
_RUN_TOGETHER = re.compile(rf"([nsew]b|(?:north|south|east|west)bound)({_TURN})?({_CLASS})?")
_HEADINGS = {word: code for code, long in BOUNDS.items() for word in (code.lower(), long)}
_SIDES = {side[0]: side for side in COMES_FROM.values()}
_AMOUNTS = re.compile(r"veh|vehs|vehicles?|vol|volumes?|counts?|flows?|traffic|qty|value")
_FILLERS = re.compile(r"turns?|turning|app|appr|approach|int|movements?|on|in|of|and|only")
_NOT_COUNTS = re.compile(
    r"%|pct|percent|percentage|share|phf|factor|lanes?|speed|delay|queue|los|width|storage|growth|"
    r"(?:north|south)(?:east|west)|oblique.*"
)


@dataclass(frozen=True)
class Label:
    heading: str = ""  # such as NB
    leg: str = ""  # such as north
    compass: str = ""  # a bare "North", which could be either
    turn: str = ""
    group: str = UNSAID
    name: str = ""  # of the class, and of the part of it: "bus", "peds cw"
    is_rate: bool = False  # an hour's, whatever the length of the bin
    is_amount: bool = False  # it has a word such as "volume"
    is_total: bool = False
    is_no_count: bool = False  # a percentage or the like, or no movement of a crossroads
    rest: str = ""  # the words that mean none of these

    @property
    def side(self) -> str:
        """The arm that traffic comes from."""
        return COMES_FROM.get(self.heading, self.leg)

    @property
    def is_of_a_class(self) -> bool:
        return self.group in (LIGHT, HEAVY, BICYCLES, PEOPLE)


class Tally(NamedTuple):
    """One series of counts."""

    subject: str  # a movement (NBL), an approach (NB), the arm that people cross, or "" for all
    group: str = UNSAID
    name: str = ""
    is_rate: bool = False
    within: str = ""  # for people: the class of the table that they stand in

    @property
    def is_of_a_turn(self) -> bool:
        return self.group != PEOPLE and len(self.subject) == len("NBL")

    def __str__(self) -> str:
        return f"{self.subject} {self.name}".strip()


@lru_cache(4096)
def label_of(text: str) -> Label:
    words = _words(text)
    label, rest, classes, turns = Label(), [], {}, set()
    for word in words:
        if word in _HEADINGS:
            label = replace(label, heading=_HEADINGS[word])
        elif word[1:] == "leg" and word[0] in _SIDES:
            label = replace(label, leg=_SIDES[word[0]])
        elif word in _SIDES or word in _SIDES.values():
            label = replace(label, compass=_SIDES[word[0]])
        elif turn := _key_matching(_TURNS, word):
            turns.add(turn)
        elif group := _key_matching(_CLASSES, word):
            classes[word] = group
        elif word in ("cw", "ccw", "clockwise", "rtor", "crosswalk", "crosswalks"):
            classes[word] = UNSAID
        elif word == "vph" or _AMOUNTS.fullmatch(word):
            label = replace(label, is_amount=True, is_rate=label.is_rate or word == "vph")
        elif not _FILLERS.fullmatch(word):
            rest.append(word)
    group = _group_of(classes, any(word.startswith("veh") for word in words))
    return replace(
        label,
        turn="".join(sorted(turns)) if len(turns) < 3 else "",  # all three make a total
        group=group,
        name=" ".join(w for w, each in classes.items() if not each or ALL not in (group, each)),
        is_total=ALL in classes.values() and not rest,
        is_no_count=any(map(_NOT_COUNTS.fullmatch, rest)),
        rest=" ".join(rest),
    )


def _words(text: str) -> list[str]:
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text[:MAX_LABEL]))
    text = " ".join(re.findall(r"[^\W_]+|%", text.casefold()))
    if short := re.fullmatch(rf"([nsew])([ltru])( (?:{_CLASS}|veh|vph))?", text):  # NL is NBL
        text = f"{short[1]}b {short[2]}{short[3] or ''}"
    for phrase, word in _PHRASES.items():
        text = re.sub(phrase, word, text)
    matches = ((word, _RUN_TOGETHER.fullmatch(word)) for word in text.split())
    return [
        each for word, match in matches for each in (match.groups() if match else [word]) if each
    ]


def _key_matching(patterns: dict[str, str], word: str) -> str:
    return next((key for key, pattern in patterns.items() if re.fullmatch(pattern, word)), "")


def _group_of(classes: dict[str, str], names_vehicles: bool) -> str:
    groups = set(classes.values())
    if {LIGHT, HEAVY} <= groups:
        return ALL
    if motor := next((each for each in (LIGHT, HEAVY, PCU) if each in groups), None):
        return motor
    if names_vehicles:  # as in "Vehicles and pedestrians"
        return ALL if ALL in groups else UNSAID
    if PEOPLE in groups or classes.keys() & {"crosswalk", "crosswalks", "cw", "ccw", "clockwise"}:
        return PEOPLE
    return next((each for each in (BICYCLES, ALL) if each in groups), UNSAID)


def joined(labels: Iterable[Label]) -> Label:
    """Of the headings over one cell, from the outermost in."""
    whole = Label()
    for each in labels:
        other_way = each.heading.lower() * (whole.heading not in ("", each.heading))
        keeps_group = not each.group or (each.group == ALL and whole.is_of_a_class)
        keeps_group |= whole.group == PEOPLE  # bicycles on a crosswalk
        whole = Label(
            whole.heading or each.heading,
            whole.leg or each.leg,
            whole.compass or each.compass,
            each.turn or whole.turn,
            whole.group if keeps_group else each.group,
            " ".join(dict.fromkeys(f"{whole.name} {each.name} {other_way}".split())),
            whole.is_rate or each.is_rate,
            whole.is_amount or each.is_amount,
            each.is_total or (whole.is_total and each == Label()),
            whole.is_no_count or each.is_no_count,
            each.rest or whole.rest,
        )
    return whole


def tally_of(table: Label, cell: Label) -> Tally | None:
    """What a cell counts, by the label of its table and its own. None if that cannot be told."""
    label = joined([table, cell])
    if label.is_no_count or (label.rest and not label.turn):
        return None
    if label.group == PEOPLE:
        arm = label.leg or label.compass or label.side
        way = label.heading * bool(label.leg or label.compass)
        name = " ".join(filter(None, [label.name, way, label.turn]))
        within = PEOPLE if table.group in (PEOPLE, BICYCLES) else table.name or table.group
        return Tally(arm, PEOPLE, name, label.is_rate, within)
    bound = next((code for code, side in COMES_FROM.items() if side == label.side), "")
    if label.compass and label.turn and not bound:
        side = label.compass.title()
        raise ValueError(
            f"{side!r} could be where traffic comes from or where it is heading; write "
            f"'From {side}' or '{side}bound'"
        )
    if bound and len(label.turn) > 1:
        movements = listed(bound + turn for turn in label.turn)
        raise ValueError(f"{movements} are counted together; give each its own column")
    if (label.turn or label.compass) and not bound:
        return None
    return Tally(bound + label.turn, label.group, label.name, label.is_rate)
