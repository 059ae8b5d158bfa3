"""Routes that are fitted to counts add up to them, and are ones that a driver might take."""

from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d.importers.routes import GehRow, fit_routes, geh, geh_summary, geh_table
from sim3d.level.reading import level_from_document
from sim3d.network import build_network
from tests.levels import staggered


def corridor(junctions, counts=(), rows=1):
    """Streets from west to east, crossed by as many avenues. `counts` are by junction and roads."""
    places, roads = {}, {}
    for row in range(-1, rows + 1):
        for column in range(-1, junctions + 1):
            here, is_inner = f"p{column}_{row}", (0 <= column < junctions, 0 <= row < rows)
            if any(is_inner):
                places[here] = {"at": (200 * column, 200 * row)}, all(is_inner)
            if is_inner[1] and column >= 0:
                roads[f"street{column}_{row}"] = {"from": f"p{column - 1}_{row}", "to": here}
            if is_inner[0] and row >= 0:
                roads[f"avenue{column}_{row}"] = {"from": f"p{column}_{row - 1}", "to": here}
    for (junction, start, end), per_hour in dict(counts).items():
        count = {"from": start, "to": end, "per_hour": per_hour}
        places[junction][0].setdefault("counts", []).append(count)
    return {
        "version": 1,
        "junctions": {name: place for name, (place, is_inner) in places.items() if is_inner},
        "gates": {name: place for name, (place, is_inner) in places.items() if not is_inner},
        "roads": roads,
    }


def fitted(document):
    """The fit, and the volumes that its streams put on each pair of roads."""
    fit = fit_routes(level_from_document(document, "test"))
    build_network(level_from_document(document | {"arrivals": fit.arrivals}, "test"))
    driven = Counter()
    for stream in fit.arrivals:
        driven.update(dict.fromkeys(pairwise(stream["route"]), stream["per_hour"]))
    return fit, driven


def eastbound(column, straight, off, on):
    west, east, south = f"street{column}_0", f"street{column + 1}_0", f"avenue{column}_0"
    roads = {(west, east): straight, (west, south): off, (south, east): on}
    return {(f"p{column}_0", *pair): per_hour for pair, per_hour in roads.items()}


@settings(max_examples=6)
@given(turns=st.lists(st.tuples(st.integers(0, 150), st.integers(0, 150)), min_size=1, max_size=4))
def test_counts_that_balance_are_met_exactly(turns):
    counts, flow = {}, 700
    for column, (off, on) in enumerate(turns):
        counts |= eastbound(column, flow - off, off, on)
        flow += on - off
    fit, driven = fitted(corridor(len(turns), counts))
    assert {key: driven[key[1:]] for key in counts} == pytest.approx(counts, abs=1)
    assert fit.fitted == pytest.approx(counts, abs=1)


def test_a_corridor_carries_through_traffic_in_proportion_to_its_turning_shares():
    counts = eastbound(0, 800, 200, 200) | eastbound(1, 800, 200, 200) | eastbound(2, 800, 200, 200)
    fit, _ = fitted(corridor(3, counts))
    through = [f"street{column}_0" for column in range(4)]
    (per_hour,) = (stream["per_hour"] for stream in fit.arrivals if stream["route"] == through)
    assert per_hour == pytest.approx(1000 * 0.8**3, rel=0.1)


def test_counts_that_disagree_share_the_difference():
    from_north = {("p0_0", "avenue0_1", "street1_0"): 0}
    fit, _ = fitted(corridor(2, eastbound(0, 400, 0, 0) | eastbound(1, 500, 0, 0) | from_north))
    assert 440 < fit.fitted["p0_0", "street0_0", "street1_0"] < 460


def test_traffic_for_one_counted_junction_of_a_town_does_not_go_out_of_its_way():
    arms = ["street2_2", "street3_2", "avenue2_2", "avenue2_3"]
    counts = {("p2_2", start, end): 120 for start in arms for end in arms if start != end}
    document = corridor(5, counts, rows=5)
    fit, driven = fitted(document)
    assert {key: driven[key[1:]] for key in counts} == pytest.approx(counts, abs=1)
    level = level_from_document(document | {"arrivals": fit.arrivals}, "test")
    for stream in level.arrivals:
        places = [stream.gate, *level.places_along(stream)]
        (x, y), (to_x, to_y) = (level.gates[places[end]].at for end in (0, -1))
        assert len(set(places)) == len(places)
        assert 200 * len(stream.route) <= abs(to_x - x) + abs(to_y - y) + 400


@pytest.mark.parametrize(
    "counts",
    [
        {"first": [("south", "north")]},
        {"first": [("south", "link")], "second": [("link", "north")]},
    ],
    ids=["whole", "in parts"],
)
def test_a_count_may_cross_junctions_that_act_as_one(counts):
    document = staggered(25).model_dump(by_alias=True, exclude_unset=True)
    for name, pairs in counts.items():
        document["junctions"][name]["counts"] = [
            {"from": start, "to": end, "per_hour": 90} for start, end in pairs
        ]
    fit, driven = fitted(document)
    assert driven["south", "link"] == driven["link", "north"] == pytest.approx(90, abs=1)
    assert list(fit.fitted.values()) == pytest.approx([90] * len(counts), abs=1)


def test_each_count_gets_its_own_share_of_trucks():
    counts = eastbound(0, 400, 100, 100) | eastbound(1, 400, 100, 100)
    shares = dict(zip(counts, (0.1, 0.0, 0.3, 0.15, 0.1, 0.02), strict=True))
    fit = fit_routes(level_from_document(corridor(2, counts), "test"), truck_shares=shares)
    for key, share in shares.items():
        streams = [each for each in fit.arrivals if key[1:] in pairwise(each["route"])]
        trucks = sum(each["per_hour"] * each["mix"].get("truck", 0) for each in streams)
        assert trucks == pytest.approx(share * counts[key], abs=1)


def test_a_level_with_no_counts_gets_no_streams():
    assert fit_routes(level_from_document(corridor(2), "test")) == ([], {})


def test_the_geh_table():
    assert geh(0, 0) == 0 and geh(100, 150) == pytest.approx(4.47, abs=0.01)
    rows = [GehRow("Main & Elm", "NBL", 100, 150), GehRow("Main & Elm", "NBT", 1200, 1000)]
    assert geh_table(rows)[2].split() == ["Main", "&", "Elm", "NBT", "1,200", "1,000", "6.0"]
    assert geh_summary(rows).startswith("1 of 2 counted movements have a GEH under 5")
