"""Map files as different tools write them, and those that must be refused."""

import bz2
import gzip

import osmium
import pytest

from sim3d import LevelError
from sim3d.importers.countries import country_at, side_in
from sim3d.importers.osm import import_map
from sim3d.importers.osm.source import reading, survey
from sim3d.level import parse_level
from tests.importers.osm.sketches import PARIS, TOKYO, Sketch, crossroads, kept_percent, xml


def saved(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def as_pbf(path):
    with osmium.SimpleWriter(path.with_suffix(".osm.pbf")) as writer:
        for each in osmium.FileProcessor(path):
            writer.add(each)
    return path.with_suffix(".osm.pbf")


def test_every_format_and_order_gives_the_same_level(tmp_path):
    sketch = crossroads()
    nodes, ways, _ = sketch.parts()
    plain, bare_ways = xml(nodes, ways), [way.split("<tag")[0] + "</way>" for way in ways]
    files = [
        as_pbf(sketch.save(tmp_path)),
        saved(tmp_path, "map.osm.gz", gzip.compress(plain.encode())),
        saved(tmp_path, "map.OSM.BZ2", bz2.compress(plain.encode())),
        saved(tmp_path, "map", xml(ways, nodes[::-1], bare_ways)),
        saved(tmp_path, "map.windows.osm", "\ufeff" + plain.replace("\n", "\r\n")),
    ]
    assert {import_map(file).text for file in files} == {import_map(tmp_path / "map.osm").text}


def test_an_editors_negative_ids_are_read(tmp_path):
    level = parse_level(import_map(saved(tmp_path, "new.osm", xml(*crossroads().parts(-1)))).text)
    assert (len(level.roads), len(level.gates)) == (4, 4)


def test_places_written_into_the_ways_need_no_nodes(tmp_path):
    way = (
        '<way id="1"><bounds minlat="48" minlon="2" maxlat="48.002" maxlon="2"/>'
        '<nd ref="1" lat="48" lon="2"/><nd ref="2" lat="48.002" lon="2"/>'
        '<tag k="highway" v="primary"/></way>'
    )
    result = import_map(
        saved(tmp_path, "export.osm", xml(['<note>x</note><meta osm_base=""/>', way]))
    )
    assert "Kept 100% of the drivable length (0.2 km)" in result.notes[1]


def test_a_way_with_missing_nodes_ends_at_gates(tmp_path):
    sketch = Sketch()
    sketch.road("Cut", (0, 0), (100, 0), (200, 0), (300, 0), (400, 0))
    sketch.missing.add((200, 0))
    level, report = sketch.imported(tmp_path)
    assert (len(level.roads), len(level.gates), kept_percent(report)) == (2, 4, 100)


def test_stray_nodes_and_far_scraps_are_left_out(tmp_path):
    sketch = crossroads()
    sketch.road("Leap", (200, 0), (40_000, 0))
    sketch.road("Scrap", (0, 40_000), (30, 40_000))
    sketch.way((9000, 0), (9020, 0), (9020, 20), (9000, 0), building="yes")
    level, report = sketch.imported(tmp_path)
    assert max(abs(value) for gate in level.gates.values() for value in gate.at) < 300
    assert not level.buildings
    assert kept_percent(report) == pytest.approx(100 * 800 / 830, abs=0.2)


def test_a_box_crops_the_roads_and_their_cut_ends_become_gates(tmp_path):
    sketch = crossroads()
    level, report = sketch.imported(
        tmp_path, bbox=(*sketch.degrees(-80, -90), *sketch.degrees(70, 60))
    )
    (centre,) = level.junctions.values()
    reaches = sorted(abs(complex(*gate.at) - complex(*centre.at)) for gate in level.gates.values())
    assert reaches == pytest.approx([60, 70, 80, 90], abs=1)
    assert "Kept 100% of the drivable length (0.3 km)" in report


@pytest.mark.parametrize(
    ("side", "places"),
    [
        ("left", [(-0.1, 51.5), (-6.26, 53.35), (14.5, 35.9), (36.82, -1.29), (28.05, -26.2)]),
        ("left", [(77.2, 28.6), (100.5, 13.75), (102.79, 17.41), (114.17, 22.3), (113.55, 22.19)]),
        ("left", [(106.8, -6.2), (151.2, -33.87), (174.76, -36.85), (-76.8, 18.0), (-55.17, 5.85)]),
        (
            "right",
            [(1.86, 50.95), (-5.35, 36.14), (114.06, 22.55), (105.85, 21.03), (102.6, 17.97)],
        ),
        ("right", [(96.16, 16.8), (121.0, 14.6), (127.0, 37.55), (30.06, -1.95), (-66.1, 18.45)]),
    ],
)
def test_the_driving_side_follows_the_borders(side, places):
    assert [side_in(country_at(*place)) for place in places] == [side] * len(places)


@pytest.mark.parametrize(
    ("origin", "asked", "side", "reason"),
    [(TOKYO, None, "left", "from its location"), (PARIS, "left", "left", "as asked")],
)
def test_the_side_is_reported_with_its_reason(tmp_path, origin, asked, side, reason):
    level, report = crossroads(origin).imported(tmp_path, drive=asked)
    assert level.settings.drive == side and f"Drives on the {side}, {reason}" in report


def test_the_credit_stays_in_the_level(tmp_path):
    assert "© OpenStreetMap contributors" in crossroads().level(tmp_path).credit


@pytest.mark.parametrize("name", ["map.osm", "map.osm.gz", "map.osm.bz2", "map.osm.pbf"])
@pytest.mark.parametrize("share", [0, 0.7])
def test_a_truncated_map_is_refused(tmp_path, name, share):
    plain = crossroads().save(tmp_path)
    packed = {"gz": gzip.compress, "bz2": bz2.compress, "pbf": lambda _: as_pbf(plain).read_bytes()}
    whole = packed.get(name.split(".")[-1], bytes)(plain.read_bytes())
    with pytest.raises(LevelError, match=rf"{name}: cut short, damaged, or not an OpenStreetMap"):
        import_map(saved(tmp_path, name, whole[: int(len(whole) * share)]))


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip.compress), ("bz2", bz2.compress)])
def test_a_small_file_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch, suffix, pack):
    monkeypatch.setattr(reading, "MAX_XML_BYTES", 10**6)
    padded = crossroads().save(tmp_path).read_bytes() + b" " * 2 * 10**6
    with pytest.raises(LevelError, match="unpacks to more than the limit of 1 MB"):
        import_map(saved(tmp_path, f"map.osm.{suffix}", pack(padded)))


def test_a_map_with_no_roads_is_refused_by_the_command(tmp_path, command_here):
    sketch = Sketch()
    sketch.way((0, 0), (100, 0), highway="footway")
    done = command_here("import", sketch.save(tmp_path), "-o", "level.toml")
    assert done.returncode == 2 and "map.osm: holds no roads that are open to cars" in done.stderr
    assert not (tmp_path / "level.toml").exists()


def test_a_box_that_misses_the_roads_says_where_they_are(tmp_path):
    with pytest.raises(LevelError, match=r"no road lies inside --bbox.* span 2\.347\d,48\.848\d"):
        crossroads().imported(tmp_path, bbox=(48.8, 2.3, 48.9, 2.4))


def test_a_file_beyond_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "land.pbf").open("wb") as file:
        file.truncate(reading.MAX_PACKED_BYTES + 1)
    with pytest.raises(LevelError, match="larger than the limit of 15 MB"):
        import_map(tmp_path / "land.pbf")


def test_too_many_objects_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_OBJECTS", 5)
    with pytest.raises(LevelError, match="more than the limit of 5 objects"):
        crossroads().imported(tmp_path)


def test_too_much_road_is_refused_unless_it_is_cropped(tmp_path):
    sketch = Sketch()
    for row in range(survey.MAX_ROADS_KM // 5 + 1):
        sketch.road("Long", (0, 100 * row), (5000, 100 * row))
    with pytest.raises(LevelError, match="km of road, and the limit is 300; crop it with --bbox"):
        sketch.imported(tmp_path)
    box = (*sketch.degrees(100, 50), *sketch.degrees(300, 250))
    assert len(sketch.level(tmp_path, bbox=box).roads) == 2
