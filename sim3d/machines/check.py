"""Finds likely mistakes in a chart, without running it.

They are transitions that are never taken, states that flip in every tick, and states that cannot
be reached or left. Each question is whether some percepts and readings satisfy a set of guards.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, permutations
from typing import NamedTuple

from sim3d.errors import listed
from sim3d.machines.behaviours import COMING_TO_REST, LEAVING_THE_RUN
from sim3d.machines.diagram import DISABLED, ROUTINE, Diagram, Transition
from sim3d.machines.guards import ASPECTS, CHANCES, DRAWS, Comparison, Guard, Term, Vocabulary
from sim3d.machines.terms.readings import Reading

Clause = list[Guard]  # at least one of them holds

LONGEST_FLIP = 4  # states
MOST_TRIES = 20_000  # for one question, after which it is taken that the guards can hold
JUST_ENTERED_S = 0.1
_DONE = "done"  # a percept that never holds in the first tick of a state


class Traits(NamedTuple):
    """What the check needs to know of a state, beyond its transitions."""

    behaviour: str
    ends: list[str]  # the percepts that it makes false
    can_be_done: bool
    has_target: bool
    is_side_trip: bool  # a standard state that only the standard routine leads to


def findings(
    chart: Diagram, words: Vocabulary, exclusive: Sequence[str], states: Mapping[str, Traits]
) -> list[str]:
    logic = _Logic(chart, words, exclusive)
    live = [way for way in chart.transitions if logic.can_hold(logic.taking(way))]
    return [
        *_never_taken(chart, logic, live),
        *dict.fromkeys(_misread(chart, logic, states)),
        *_flips(chart, logic, live, states),
        *_dead_ends(chart, live, states),
    ]


class _Logic:
    def __init__(self, chart: Diagram, words: Vocabulary, exclusive: Sequence[str]) -> None:
        self._ways_out = {state: chart.ways_out(state) for state in chart.states}
        self.words, self._rivals = words, defaultdict[str, set[str]](set)
        for first, second in (pair for each in exclusive for pair in permutations(each.split(), 2)):
            self._rivals[first].add(second)
        texts = {text for way in chart.transitions for text in way.guards} - set(words.percepts)
        self.tests: dict[str, Comparison] = {text: words.comparison(text) for text in texts}
        self._tries = 0

    def before(self, way: Transition) -> list[Transition]:
        ways = self._ways_out[way.source]
        return ways[: next(place for place, each in enumerate(ways) if each is way)]

    def taking(self, way: Transition) -> list[Clause]:
        """What it takes for a transition to be the first whose guards hold."""
        return _holding(way) + [self.failing(each) for each in self.before(way)]

    def failing(self, way: Transition) -> Clause:
        """A transition that is left to chance can always fail, as it has a draw of its own."""
        is_chance = any(term.reading in CHANCES for term in self.terms(way))
        own_draw = [(f"the draw of {id(way)}", False)] if is_chance else []
        return [(text, not needs) for text, needs in way.guards.items()] + own_draw

    def terms(self, way: Transition) -> list[Term]:
        tests = (self.tests[text] for text in way.guards if text in self.tests)
        return [term for test in tests for term in test.difference.factors]

    def can_hold(self, clauses: list[Clause], is_new: bool = False) -> bool:
        """With `is_new`, in the first tick of a state."""
        self._tries = 0
        return self._solve(clauses, {}, is_new)

    def _solve(self, clauses: list[Clause], given: dict[str, bool], is_new: bool) -> bool:
        """`clauses` are those that the `given` values leave open."""
        self._tries += 1
        if not clauses or self._tries > MOST_TRIES:
            return True
        return any(
            self._is_possible(tried := given | {text: needs}, text, is_new)
            and self._solve(_left_open(clauses, text, needs), tried, is_new)
            for text, needs in min(clauses, key=len)
        )

    def _is_possible(self, given: dict[str, bool], latest: str, is_new: bool) -> bool:
        if latest not in self.tests:
            return not (given[latest] and any(map(given.get, self._rivals[latest])))
        terms = self.tests[latest].difference.factors.keys()
        if len(terms) > 1:
            return True
        alike = {
            text: test
            for text, test in self.tests.items()
            if text in given and test.difference.factors.keys() == terms
        }
        return any(
            all(test.holds(lambda _, v=value: v) == given[t] for t, test in alike.items())  # type: ignore[misc]
            for value in _values(next(iter(terms), None), list(alike.values()), is_new)
        )


def _holding(way: Transition) -> list[Clause]:
    return [[guard] for guard in way.guards.items()]


def _left_open(clauses: list[Clause], text: str, value: bool) -> list[Clause]:
    """Once a guard has a value, it meets some clauses, and is of no more use to the others."""
    met, failed = (text, value), (text, not value)
    return [
        [guard for guard in each if guard != failed] if failed in each else each
        for each in clauses
        if met not in each
    ]


def _values(term: Term | None, tests: list[Comparison], is_new: bool) -> Sequence[float]:
    """Enough values of one reading to try every outcome of some comparisons."""
    if term is None or term.reading in (*CHANCES, Reading.INSIDE, Reading.DURING):
        return 0, 1
    if term.reading == Reading.SIGNAL:
        return list(ASPECTS.values())
    if is_new and term.reading == Reading.SECONDS_IN_STATE:
        return [JUST_ENTERED_S]
    edges = sorted(-each.difference.constant / each.difference.factors[term] for each in tests)
    values = [edges[0] - 1, *edges, *((a + b) / 2 for a, b in pairwise(edges)), edges[-1] + 1]
    if term.reading in (Reading.LANE, Reading.LANES):
        return [max(round(value), 1) for value in values]
    is_signed = term.reading in (Reading.MEMORY, Reading.X, Reading.Y, Reading.RANDOM)
    return values if is_signed else [max(value, 0) for value in values]


def _never_taken(chart: Diagram, logic: _Logic, live: list[Transition]) -> Iterator[str]:
    """A group's transition counts as taken if any of its states takes it."""
    taken = {(way.ends, way.condition) for way in live}
    for way in chart.transitions:
        if (way.ends, way.condition) in taken:
            continue
        taken.add((way.ends, way.condition))
        title = f"{' -> '.join(way.ends)} ({way.reason})"
        if not logic.can_hold(_holding(way)):
            yield f"{title} is never taken: its guards cannot hold together"
            continue
        earlier = logic.before(way)
        alone = [e for e in earlier if not logic.can_hold([*_holding(way), logic.failing(e)])]
        names = dict.fromkeys(" -> ".join(each.ends) for each in alone[:1] or earlier)
        yield f"{title} is shadowed by {listed(names, most=3)}; put it before with first=True"


def _misread(chart: Diagram, logic: _Logic, traits: Mapping[str, Traits]) -> Iterator[str]:
    """Guards that do not mean what they seem to."""
    routines = [traits[name] for name in chart.routines()]
    has_aim = any(each.has_target and not each.is_side_trip for each in routines)
    for way in chart.transitions:
        title, state = f"{' -> '.join(way.ends)} ({way.reason})", traits[way.source]
        is_own = way.ends[0] == way.source
        if is_own and way.guards.get(_DONE) and not state.can_be_done:
            yield f"{title} is never taken: {state.behaviour!r} is never done"
        asks = any(term.reading == Reading.METRES_TO_TARGET for term in logic.terms(way))
        if asks and is_own and not (state.has_target or has_aim):
            yield f"{title} reads metres_to_target, but {way.source} has no target"
        if not way.guards and _is_guard(logic.words, way.reason):
            yield f"{title} is always taken: its guard stands as its reason, and belongs in `when`"


def _is_guard(words: Vocabulary, text: str) -> bool:
    try:
        return text != _DONE and bool(words.guards(text, True))
    except ValueError:
        return False


def _flips(
    chart: Diagram, logic: _Logic, live: list[Transition], traits: Mapping[str, Traits]
) -> Iterator[str]:
    """Rings of transitions that the same percepts would take again and again."""
    ways_out, routines = defaultdict[str, list[Transition]](list), chart.routines()
    for way in live:
        draws = any(term.reading in DRAWS and term.numbers != (1,) for term in logic.terms(way))
        if not (draws or way.guards.get(_DONE)):
            ways_out[way.source].append(way)
    found: set[frozenset[str]] = set()

    def extend(start: str, ring: list[Transition], clauses: list[Clause]) -> Iterator[str]:
        here = ring[-1].dest if ring else start
        for way in ways_out[here]:
            dest = start if chart.resumes(way) and start in routines else way.dest
            states = [start, *(each.dest for each in ring)]
            if dest != start and (dest in states or len(states) == LONGEST_FLIP):
                continue
            needed = clauses + logic.taking(way) + [[(name, False)] for name in traits[here].ends]
            longer = [*ring, way._replace(dest=dest)]
            if _changes_own_guards(logic, longer) or not logic.can_hold(needed, is_new=True):
                continue
            if dest != start:
                yield from extend(start, longer, needed)
            elif not any(each <= set(states) for each in found):
                found.add(frozenset(states))
                guards = dict.fromkeys(each.condition for each in longer if each.guards)
                while_ = f" while {' and '.join(guards)}" if guards else ""
                yield f"{' -> '.join([*states, start])} flips in every tick{while_}"

    for state in chart.states:
        yield from extend(state, [], [])


def _changes_own_guards(logic: _Logic, ring: list[Transition]) -> bool:
    updated = {logic.words.update(text)[0] for way in ring for text in way.updates}
    return any(term.name in updated for way in ring for term in logic.terms(way))


def _dead_ends(
    chart: Diagram, live: list[Transition], traits: Mapping[str, Traits]
) -> Iterator[str]:
    reached, has_own_start = [chart.initial], chart.initial in chart.routines()
    for state in reached:
        ways = (way for way in live if way.source == state)
        dests = (way.dest for way in ways if not (has_own_start and chart.resumes(way)))
        reached += [each for each in dict.fromkeys(dests) if each not in reached]
    for state in chart.states:
        if state not in reached and not _is_replaced(chart, state, traits[state]):
            yield f"{state} cannot be reached"
        elif traits[state].behaviour in LEAVING_THE_RUN:
            continue
        elif not any(way.source == state != way.dest for way in live):
            yield f"{state} cannot be left"
        elif _stands_for_good(chart, state, traits[state]):
            yield f"{state} is left only for interruptions, so it stands there for good"


def _stands_for_good(chart: Diagram, state: str, traits: Traits) -> bool:
    routines, ways = chart.routines(), chart.ways_out(state)
    street = chart.around(ROUTINE)[-1]
    has_way_on = any(
        (way.dest in routines and not chart.resumes(way))
        or way.ends[0] == state
        or not {street, DISABLED} & set(chart.around(way.dest))
        for way in ways
    )
    return state in routines and traits.behaviour in COMING_TO_REST and not has_way_on


def _is_replaced(chart: Diagram, state: str, traits: Traits) -> bool:
    """A chart that starts in a routine of its own need not use the standard one."""
    routines = chart.routines()
    return chart.initial in routines and (state == routines[0] or traits.is_side_trip)
