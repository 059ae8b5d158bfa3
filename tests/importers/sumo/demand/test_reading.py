"""What is read of SUMO's route files and additional files."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import LevelError
from tests.importers.sumo.demand.town import demand

ACROSS = 'from="wa" to="be"'
STRAIGHT, NORTH = ("wa", "ab", "be"), ("wa", "ac", "cd", "db", "be")
STOP = '<busStop id="mill" lane="ab_0" startPos="80" endPos="-100"/>'


def times(read):
    return [trip.depart_s for trip in read.trips]


def test_times_count_from_the_beginning_and_those_outside_the_run_are_dropped(tmp_path):
    departs = ("3599", "1:00:10.5", "3600", "1:01:40")
    trips = "".join(f'<trip id="{at}" depart="{at}" {ACROSS}/>' for at in departs)
    assert times(demand(tmp_path, trips, begin="1:00:00", end=3700)) == [0, 10.5]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ('begin="10" end="40" number="3"', [10, 20, 30]),
        ('begin="10" end="40" period="15"', [10, 25]),
        ('begin="0:00:10" number="2" vehsPerHour="900"', [10, 14]),
        ('period="40"', [0, 40, 80]),
        ('end="3" probability="1"', [0, 1, 2]),
        ('end="9" number="0"', []),
    ],
)
def test_a_flow_is_spaced_as_it_says(tmp_path, keys, expected):
    assert times(demand(tmp_path, f'<flow id="f" {keys} {ACROSS}/>', end=100)) == expected


@pytest.mark.parametrize("keys", ['probability="0.25"', 'period="exp(0.25)"'])
def test_a_random_flow_has_its_rate_and_follows_the_seed(tmp_path, keys):
    flow = f'<flow id="f" end="4000" {keys} {ACROSS}/>'
    first, again, other = (times(demand(tmp_path, flow, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other
    assert len(first) == pytest.approx(1000, rel=0.1)


def test_scale_multiplies_vehicles_and_flows(tmp_path):
    trips = "".join(f'<trip id="{at}" depart="{at}" {ACROSS}/>' for at in range(10))
    flow = f'<flow id="f" end="100" number="20" {ACROSS}/>'
    assert [len(demand(tmp_path, trips + flow, scale=x).trips) for x in (0.5, 2)] == [15, 60]


def test_a_trip_takes_the_quickest_route_that_its_class_may_and_goes_by_way_of_via(tmp_path):
    trips = f"""<vType id="coach" vClass="bus"/>
        <trip id="car" depart="0" from=" wa " to="be"/>
        <trip id="bus" depart="1" type="coach" fromJunction="w" toJunction="e"/>
        <trip id="round" depart="2" type="coach" via="cd" {ACROSS}/>"""
    read = demand(tmp_path, trips, permissions={"ab": 'allow="bus"'})
    assert [trip.edges for trip in read.trips] == [NORTH, STRAIGHT, NORTH]
    assert read.usage[NORTH, "car"] == read.usage[NORTH, "bus"] == 1


def test_distributions_are_drawn_by_their_probabilities_from_any_file(tmp_path):
    additional = f"""<vType id="van" vClass="delivery" probability="3"/>
        <vTypeDistribution id="mix" vTypes="van"><vType id="bike" vClass="bicycle"/>
        </vTypeDistribution>
        <route id="north" edges="{" ".join(NORTH)}"/>
        <routeDistribution id="ways"><route refId="north" probability="1"/>
        <route edges="{" ".join(STRAIGHT)}" probability="4"/></routeDistribution>"""
    read = demand(tmp_path, '<flow id="f" type="mix" route="ways" number="1000"/>', additional)
    drawn = Counter(each for trip in read.trips for each in (trip.kind, trip.edges))
    shares = [drawn[each] / 1000 for each in ("truck", "bicycle", NORTH)]
    assert shares == pytest.approx([0.75, 0.25, 0.2], abs=0.04)


def test_a_kind_goes_by_length_where_a_class_only_opens_lanes(tmp_path):
    trip = f'<vType id="t" vClass="bus" length="4.5"/><trip id="a" type="t" depart="0" {ACROSS}/>'
    assert demand(tmp_path, trip).trips[0].kind == "car"


def test_until_counts_from_each_departure_in_a_shared_route_and_is_a_clock_time_otherwise(tmp_path):
    routes = f"""<route id="r" edges="wa ab be"><stop busStop="mill" until="60"/></route>
        <flow id="shared" route="r" begin="100" period="50" number="2"/>
        <trip id="own" depart="200" {ACROSS}><stop busStop="mill" until="290"/></trip>"""
    stops = [trip.stops[0] for trip in demand(tmp_path, routes, STOP).trips]
    assert [(stop.place.along_m, stop.until_s) for stop in stops] == [(200, 60)] * 2 + [(200, 90)]


def test_an_included_file_is_read_and_a_route_repeats_with_its_stops(tmp_path):
    (tmp_path / "ring.xml").write_text(f"""<routes>{STOP}
        <route id="r" edges="ab bd dc ca" repeat="1" cycleTime="200">
        <stop busStop="mill" until="60"/></route></routes>""")
    (trip,) = demand(
        tmp_path, '<include href="ring.xml"/><vehicle id="v" route="r" depart="5"/>'
    ).trips
    assert (len(trip.edges), [stop.until_s for stop in trip.stops]) == (8, [60, 260])


def test_what_is_not_modelled_is_counted_by_name(tmp_path):
    routes = f"""<vType id="tram" vClass="tram"/><container id="box" depart="0"/>
        <flow id="blue" type="tram" end="100" number="4" {ACROSS}/>
        <trip id="lost" depart="0" from="be" to="wa"/>
        <vehicle id="leap" depart="0"><route edges="wa be"/></vehicle>"""
    read = demand(tmp_path, routes, '<rerouter id="r"/>')
    assert not read.trips
    assert read.tally.lines() == [
        "Not modelled: <rerouter>: 1.",
        "Not modelled: <container>: 1.",
        "Not modelled: trips of the class tram: 4 (blue).",
        "Left out, as SUMO's network has no route for them: 1 (lost).",
        "Left out, as SUMO's network has no connection from wa to be: 1 (leap).",
    ]


@pytest.mark.parametrize(
    ("keys", "inside", "cause"),
    [
        ('depart="0" from="wa" to="zz"', "", "the network has no edge 'zz'"),
        ('depart="0" route="r9"', "", "no route is named 'r9'"),
        (f'depart="0" type="t9" {ACROSS}', "", "no vehicle type is named 't9'"),
        (f'depart="0" {ACROSS}', '<stop busStop="s9"/>', "no busStop is named 's9'"),
        (f'depart="soon" {ACROSS}', "", "depart: 'soon' is not a time"),
        (ACROSS, "", "depart is missing"),
        ('depart="0" from="wa"', "", "it needs a route, or `from` and `to`"),
    ],
)
def test_a_broken_part_is_named_with_its_file(tmp_path, keys, inside, cause):
    with pytest.raises(LevelError, match=rf"town.rou.xml: <vehicle> v1: {cause}"):
        demand(tmp_path, f'<vehicle id="v1" {keys}>{inside}</vehicle>')


def test_a_flow_beyond_the_limit_is_refused(tmp_path):
    with pytest.raises(LevelError, match="over 300,000 trips"):
        demand(tmp_path, f'<flow id="f" period="1e-9" {ACROSS}/>')


KEYS = "begin end number period probability vehsPerHour departPos arrivalPos departEdge arrivalEdge"
VALUES = ("", "0", "-1", "0.5", "7", "nan", "inf", "exp(0)", "exp(-1)", "exp()", "random", "1:2")


@settings(max_examples=40, derandomize=True, deadline=None)
@given(keys=st.dictionaries(st.sampled_from(KEYS.split()), st.sampled_from(VALUES), max_size=3))
def test_any_flow_is_read_within_the_run_or_refused_by_name(tmp_path_factory, keys):
    written = " ".join(f'{key}="{value}"' for key, value in ({"number": 3} | keys).items())
    try:
        read = demand(tmp_path_factory.mktemp("sumo"), f'<flow id="f" {written} {ACROSS}/>', end=50)
    except LevelError as error:
        assert "<flow> f: " in str(error)
    else:
        assert all(0 <= trip.depart_s < 50 and trip.edges for trip in read.trips)
