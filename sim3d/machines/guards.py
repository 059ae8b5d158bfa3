"""Reads guards such as "speed > 0.8 * speed_limit", and updates such as "fares += 1".

They are parsed, never run. Each comes down to a sum of readings, which the engine works out.
"""

import ast
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from sim3d.errors import listed, suggestion
from sim3d.machines.terms.readings import Aspect, Reading, Relation

MAX_LETTERS = 300
NO_SIGNAL = -1
ASPECTS = {each.name.lower(): each.value for each in Aspect} | {"none": NO_SIGNAL}
CHANCES = (Reading.CHANCE, Reading.CHANCE_EACH_SECOND)
DRAWS = (*CHANCES, Reading.RANDOM)

# These can stand alone as a guard, which holds if they are not 0.
_YES_OR_NO = (
    *(Reading.MEMORY, Reading.RAINING, Reading.PASSENGERS, Reading.COUNT),
    *(*CHANCES, Reading.INSIDE, Reading.DURING),
)
_BELOW, _EQUAL, _ABOVE = Relation
_RELATIONS: dict[type, int] = {
    ast.Lt: _BELOW,
    ast.LtE: _BELOW | _EQUAL,
    ast.Eq: _EQUAL,
    ast.NotEq: _BELOW | _ABOVE,
    ast.GtE: _ABOVE | _EQUAL,
    ast.Gt: _ABOVE,
}

Guard = tuple[str, bool]  # a percept or a comparison, and the value that it must have


class Term(NamedTuple):
    reading: Reading
    name: str = ""  # of a number in the memory, or of the agents that it is about
    numbers: tuple[float, ...] = ()


class Sum(NamedTuple):
    factors: dict[Term, float]
    constant: float = 0.0

    def times(self, factor: float) -> "Sum":
        return Sum({t: f * factor for t, f in self.factors.items()}, self.constant * factor)

    def plus(self, other: "Sum") -> "Sum":
        added = {t: self.factors.get(t, 0) + f for t, f in other.factors.items()}
        factors = {t: f for t, f in (self.factors | added).items() if f != 0}
        return Sum(factors, self.constant + other.constant)

    def value(self, read: Callable[[Term], float]) -> float:
        return sum((factor * read(term) for term, factor in self.factors.items()), self.constant)


class Comparison(NamedTuple):
    difference: Sum  # the left side less the right
    relations: int

    def holds(self, read: Callable[[Term], float]) -> bool:
        value = self.difference.value(read)
        relation = (value < 0) * _BELOW | (value == 0) * _EQUAL | (value > 0) * _ABOVE
        return bool(self.relations & relation)


class Vocabulary(NamedTuple):
    """The names that one chart's guards may use."""

    percepts: Collection[str]
    readings: Mapping[str, Reading]
    memory: Collection[str]

    def guards(self, text: str, needs: bool) -> list[Guard]:
        """The percepts and single comparisons that a text is made of, each checked."""
        if not isinstance(text, str):
            raise ValueError(f"unknown percept {text!r}; a guard is text, or see `add_percept`")
        if text in self.percepts:
            return [(text, needs)]
        guards = list(_split(_expression(text), needs, text))
        for part, _ in guards:
            if part not in self.percepts:
                self.comparison(part)
        return guards

    def comparison(self, text: str) -> Comparison:
        node = _expression(text)
        if not isinstance(node, ast.Compare):
            value = self._sum(node)
            if any(term.reading not in _YES_OR_NO for term in value.factors):
                raise ValueError(f"{text!r} is a number; compare it, as in '{text} < 5'")
            return Comparison(value, _BELOW | _ABOVE)
        if type(node.ops[0]) not in _RELATIONS or len(node.ops) > 1:
            raise ValueError(f"{text!r}: compare with <, <=, ==, !=, >= or >")
        self._check_aspect(node.left, node.comparators[0])
        difference = self._sum(node.left).plus(self._sum(node.comparators[0]).times(-1))
        return Comparison(difference, _RELATIONS[type(node.ops[0])])

    def update(self, text: str) -> tuple[str, Sum]:
        """The number in the memory that is set, and its new value."""
        match _parsed(text):
            case ast.Assign([ast.Name(name)], value):
                pass
            case ast.AugAssign(ast.Name(name), operation, change):
                value = ast.BinOp(ast.Name(name), operation, change)
            case _:
                raise ValueError(f"{text!r}: an update reads like 'fares += 1' or 'fares = 0'")
        if name not in self.memory:
            raise ValueError(f"{text!r}: it remembers no {name!r}; add it with `add_memory`")
        return name, self._sum(value)

    def _check_aspect(self, left: ast.expr, right: ast.expr) -> None:
        match left, right:
            case ast.Name("signal"), ast.Name(name) | ast.Constant(str(name)):
                names = list(ASPECTS)
                shown = [*names[:3], "none"] if "lane" in self.readings else names[3:]
                if name not in (*shown, *self.memory):
                    raise ValueError(f"its signal shows {listed(shown, 'or')}, not {name!r}")

    def _sum(self, node: ast.expr) -> Sum:
        match node:
            case ast.Constant(int() | float() as number) if abs(number) < 1e15:
                return Sum({}, float(number))
            case ast.Name(name) | ast.Constant(str(name)):
                return self._named(name)
            case ast.Call(ast.Name(name), arguments, []):
                return Sum({self._called(name, arguments): 1.0})
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return self._sum(operand).times(-1 if isinstance(sign, ast.USub) else 1)
            case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
                factor = -1 if isinstance(sign, ast.Sub) else 1
                return self._sum(left).plus(self._sum(right).times(factor))
            case ast.BinOp(left, ast.Mult() | ast.Div() as operation, right):
                first, second = self._sum(left), self._sum(right)
                if isinstance(operation, ast.Mult) and not (first.factors and second.factors):
                    scale, other = (second, first) if first.factors else (first, second)
                    return other.times(scale.constant)
                if isinstance(operation, ast.Div) and not second.factors and second.constant:
                    return first.times(1 / second.constant)
        raise ValueError(f"{ast.unparse(node)!r}: readings can be added, and scaled by a number")

    def _named(self, name: str) -> Sum:
        if name in self.memory:
            return Sum({Term(Reading.MEMORY, name): 1.0})
        if name in self.percepts:
            raise ValueError(f"{name!r} is a yes or no, and cannot be compared")
        if name in ASPECTS and self.readings:
            return Sum({}, float(ASPECTS[name]))
        if name not in self.readings:
            known = [*self.percepts, *self.readings, *self.memory, *ASPECTS]
            raise ValueError(f"unknown percept {name!r}; {suggestion(name, known)}")
        if self.readings[name] >= Reading.CHANCE:
            raise ValueError(f"{name!r} needs brackets, as in {_usage(self.readings[name])}")
        return Sum({Term(self.readings[name]): 1.0})

    def _called(self, name: str, arguments: list[ast.expr]) -> Term:
        functions = {n: each for n, each in self.readings.items() if each >= Reading.CHANCE}
        if name not in functions:
            raise ValueError(f"unknown reading {name!r}; {suggestion(name, functions)}")
        reading = functions[name]
        if reading == Reading.METRES_TO and len(arguments) == 2:
            reading = Reading.METRES_TO_POINT
        match arguments:
            case [ast.Name() | ast.Attribute() | ast.Constant(str()) as who] if (
                reading >= Reading.METRES_TO
            ):
                return Term(reading, ast.unparse(who).strip("'"))
        sums = [self._sum(each) for each in arguments] if reading < Reading.METRES_TO else []
        numbers = tuple(each.constant for each in sums if not each.factors)
        is_chance = reading < Reading.RANDOM
        if not len(numbers) == len(sums) == 2 - is_chance or (
            is_chance and not 0 <= numbers[0] <= 1
        ):
            raise ValueError(f"{name!r} is used as in {_usage(reading)}")
        return Term(reading, numbers=numbers)


def _usage(reading: Reading) -> str:
    name = reading.name.lower().removesuffix("_point")
    if reading < Reading.RANDOM:
        return f"{name}(0.3), with a number from 0 to 1"
    if reading < Reading.METRES_TO:
        return f"{name}(10, 20)"
    return f"{name}(a_state)" if reading == Reading.DURING else f"{name}(taxi)"


def _parsed(text: str) -> ast.stmt:
    if len(text) > MAX_LETTERS:
        raise ValueError(f"a guard or an update has at most {MAX_LETTERS} letters")
    try:
        (statement,) = ast.parse(text.strip()).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ValueError(f"cannot read {text!r}") from None
    return statement


def _expression(text: str) -> ast.expr:
    if not isinstance(statement := _parsed(text), ast.Expr):
        raise ValueError(f"{text!r} is not a yes or no; to compare, write ==")
    return statement.value


def _split(node: ast.expr, needs: bool, text: str) -> Iterator[Guard]:
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            yield from _split(operand, not needs, text)
        case ast.BoolOp(operation, parts) if isinstance(operation, ast.And) == needs:
            for part in parts:
                yield from _split(part, needs, text)
        case ast.Compare(left, [_, _, *_] as operations, others) if needs:
            for relation, (first, second) in zip(
                operations, pairwise([left, *others]), strict=True
            ):
                yield ast.unparse(ast.Compare(first, [relation], [second])), True
        case ast.BoolOp() | ast.Compare(_, [_, _, *_]):
            raise ValueError(f"{text!r} can hold in two ways; add a transition for each")
        case _:
            yield ast.unparse(node), needs


def resting_value(term: Term) -> float:
    """What a machine that runs alone reads, unless it is told otherwise."""
    name = term.reading.name
    if name.startswith(("METRES_", "SECONDS_TO_")):
        return math.inf
    return NO_SIGNAL if name == "SIGNAL" else term.numbers[0] if name == "RANDOM" else 0.0
