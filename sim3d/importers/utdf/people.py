"""Fits streams of people, from gate to gate, to those counted on each crosswalk."""

from collections import Counter, defaultdict
from itertools import permutations

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import csr_array, eye_array, hstack
from scipy.sparse.csgraph import dijkstra

from sim3d.importers.utdf.notes import Notes
from sim3d.importers.utdf.source.model import Model
from sim3d.importers.utdf.streets.crosswalks import counted_people, walks_of
from sim3d.importers.utdf.streets.parts import Plan
from sim3d.importers.utdf.streets.roads import Draft, Keys
from sim3d.jit import NONE, Table
from sim3d.network import Network
from sim3d.network.tables.rows import Tables

GATES_TRIED = 6  # the nearest to each crosswalk
FARTHEST_M = 1500.0
COST_PER_M = 1 / 5000  # of a walk, against a person too many or too few
LEAST_PER_HOUR = 0.1
LEAST_STEP_M = 0.01  # a sparse graph has no edge of no length

Crosswalk = tuple[str, str]  # the road and the junction


def people_on_crosswalks(
    plan: Plan, model: Model, draft: Draft, notes: Notes
) -> dict[Crosswalk, float]:
    """People an hour on each. A phase's calls stand in for them where none are counted."""
    found: dict[Crosswalk, float] = {}
    for place in plan.junctions:
        built = draft.junctions[place.name]["crosswalks"]
        people = {arm: counted_people(arm) for arm in place.arms}
        if controller := model.controllers.get(place.name):
            for number, arms in walks_of(place, controller, draft).items():
                if not any(map(counted_people, arms)):
                    calls = controller.phases[number].people_calls
                    people |= {arm: max(people[arm], calls / len(arms)) for arm in arms}
        for arm, per_hour in people.items():
            if draft.road_of[arm] in built:
                found[draft.road_of[arm], place.name] = per_hour
            elif per_hour:
                notes.unused.add("people on a crosswalk that no phase can serve", place.name)
    return found


def fit_walks(
    network: Network, gates: list[str], counted: dict[Crosswalk, float], notes: Notes
) -> list[Keys]:
    """People take the shortest walk, so only some pairs of gates lead over a crosswalk."""
    if not any(counted.values()):
        return []
    walks, rows = _Walks(network), {crosswalk: row for row, crosswalk in enumerate(counted)}
    pairs = sorted(
        {
            pair
            for crosswalk, per_hour in counted.items()
            for pair in (permutations(walks.gates_near(crosswalk), 2) if per_hour else ())
        }
    )
    found = {pair: walk for pair in pairs if (walk := walks.between(*pair))[0] < FARTHEST_M}
    cells = [
        (share, rows[crosswalk], column)
        for column, (_, shares) in enumerate(found.values())
        for crosswalk, share in shares.items()
        if crosswalk in rows
    ]
    shares, *places = np.array(cells).reshape(-1, 3).T
    passes = csr_array((shares, np.array(places, int)), (len(rows), len(found)))
    wanted, slack = np.array([*counted.values()]), eye_array(len(rows))
    lengths_m = np.array([length_m for length_m, _ in found.values()])
    # Too few people matter more than too many, as they would leave a phase uncalled.
    costs = np.r_[COST_PER_M * lengths_m, np.full(len(rows), 1.5), np.full(len(rows), 0.5)]
    flows = linprog(costs, A_eq=hstack([passes, slack, -slack]), b_eq=wanted).x[: len(found)]
    for (_, junction), miss, per_hour in zip(counted, passes @ flows - wanted, wanted, strict=True):
        if abs(miss) > 3 * np.sqrt(per_hour + abs(miss) / 2):
            notes.changed.add("people who cross by another arm, as their walks lead", junction)
    goals = defaultdict[int, dict[str, float]](dict)
    for (start, end), per_hour in zip(found, flows.round(1).tolist(), strict=True):
        if per_hour >= LEAST_PER_HOUR:
            goals[start][gates[end]] = per_hour
    return [
        {"gate": gates[start], "per_hour": round(sum(to.values()), 1), "to": to}
        for start, to in goals.items()
    ]


class _Walks:
    """The shortest walks from every kerb to each gate, as people find them."""

    def __init__(self, network: Network) -> None:
        kerbs, graph = network.tables.kerbs, _walking_graph(network.tables)
        self._kerbs, self._first_end, size = kerbs, len(kerbs), graph.shape[0]
        self._crosswalks = [network.crosswalks[row] for row in kerbs["crosswalk"].tolist()]
        searches = [
            dijkstra(graph, False, [end, end + 1], True, limit=FARTHEST_M, min_only=True)[:2]
            for end in range(len(kerbs), size, 2)
        ]
        self._costs_m: Table = np.array([costs_m for costs_m, _ in searches])
        self._onward: Table = np.array([onward for _, onward in searches])

    def gates_near(self, crosswalk: Crosswalk) -> list[int]:
        costs_m = self._costs_m[:, self._crosswalks.index(crosswalk)]
        nearest = np.argsort(costs_m, kind="stable")[:GATES_TRIED]
        return nearest[np.isfinite(costs_m[nearest])].tolist()

    def between(self, start: int, end: int) -> tuple[float, Counter[Crosswalk]]:
        """How far it is, and the share who use each crosswalk. Half start on each side."""
        firsts = [self._first_end + 2 * start + side for side in (0, 1)]
        shares = Counter[Crosswalk]()
        for vertex in firsts:
            over = set()
            while (onward := int(self._onward[end, vertex])) >= 0:
                if vertex < self._first_end and self._kerbs["far_kerb"][vertex] == onward:
                    over.add(self._crosswalks[vertex])
                vertex = onward
            shares.update(dict.fromkeys(over, 0.5))
        return float(self._costs_m[end, firsts].max()), shares


def _walking_graph(tables: Tables) -> csr_array:
    """Its vertices are the kerbs, and then the ends of the two sidewalks at each gate."""
    kerbs, sidewalks = tables.kerbs, tables.sidewalks
    edges = []
    for own in np.flatnonzero(kerbs["island"] == 0).tolist():
        kerb = kerbs[own]
        edges.append((own, kerb["far_kerb"], kerb["cost"]))
        edges.append((own, kerb["neighbours"][0], kerb["neighbour_costs"][0]))
    for at, row in enumerate(tables.gates["sidewalks"].ravel().tolist()):
        walk, end_m = sidewalks[row], sidewalks[row]["path"]["length"] * (at % 2)
        own_kerbs = range(walk["first_kerb"], walk["first_kerb"] + walk["kerb_count"])
        edges += [(len(kerbs) + at, each, abs(kerbs["along"][each] - end_m)) for each in own_kerbs]
    costs_m: dict[tuple[int, int], float] = {}
    for start, end, cost_m in sorted(edges, reverse=True):  # so that the shorter of two holds
        costs_m |= {(start, end): cost_m + LEAST_STEP_M} if end != NONE else {}
    size = len(kerbs) + 2 * len(tables.gates)
    return csr_array(([*costs_m.values()], np.array([*costs_m], np.int32).T), (size, size))
