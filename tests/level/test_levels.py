"""Reading level files, and what is said about those that cannot be read or built."""

import re

import pytest

from sim3d import LevelError
from sim3d.level import bundled_levels, grid_text, load_level, parse_level
from sim3d.level.reading import MAX_FILE_BYTES
from sim3d.network import build_network

TEE = """\
version = 1
name = "Café corner"

[population]
vehicles = 4

[junctions]
middle = { at = [0, 0], control = "signal" }

[gates]
west = { at = [-100, 0] }
east = { at = [100, 0] }
north = { at = [0, 100] }

[roads]
west_st = { from = "middle", to = "west" }
east_st = { from = "middle", to = "east" }
north_st = { from = "middle", to = "north" }
"""


def refusal(old, new):
    """The message for the T junction with one piece of its text changed."""
    assert old in TEE
    with pytest.raises(LevelError) as caught:
        build_network(parse_level(TEE.replace(old, new, 1), "tee.toml"))
    return str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "place", "cause"),
    [
        ("vehicles", "vehicels", "population", "unknown key 'vehicels'; did you mean 'vehicles'"),
        ("control", "contrl", "junctions.middle", "did you mean 'control'"),
        ('"signal"', '"lights"', "junctions.middle.control", "not 'lights'"),
        ("version = 1", "", "version", "is missing"),
        ("version = 1", "version = 99", "version", "not 99"),
        ("vehicles = 4", "vehicles = -4", "population.vehicles", "not -4"),
        ("vehicles = 4", "vehicles = true", "population.vehicles", "integer"),
        ("vehicles = 4", "vehicles = 1_000_000", "population.vehicles", "less than"),
        ("vehicles = 4", "mix = { car = 0 }", "population.mix", "above zero"),
        ("[0, 0]", "[nan, 0]", "junctions.middle.at[0]", "not nan"),
        ("[0, 0]", "[0, inf]", "junctions.middle.at[1]", "not inf"),
        ("[0, 0]", "[0, 1e9]", "junctions.middle.at[1]", "less than"),
        ("[0, 0]", '"0, 0"', "junctions.middle.at", "pair of numbers"),
        ("[0, 0]", "[0, 0,5]", "junctions.middle.at", "too many"),
        ("west_st", '"west st"', "roads.west st", "letters, digits"),
        ('to = "west"', 'to = "wset"', "roads.west_st.to", "did you mean 'west'"),
        ('to = "west"', 'to = "middle"', "roads.west_st", "starts and ends at one place"),
        ("[gates]", "[gates]\nspare = { at = [9, 9] }", "gates.spare", "exactly one road"),
        ("[gates]", "lone = { at = [9, 9] }\n[gates]", "junctions.lone", "1 to 6 roads"),
        ('"signal"', '"stop", signs_on = ["nrth_st"]', "junctions.middle.signs_on", "'north_st'"),
        ('"signal"', '"stop", green_s = 30', "junctions.middle", "needs control = 'signal'"),
        (
            '"signal"',
            '"stop", turns.north_st = ["sideways"]',
            "junctions.middle.turns.north_st",
            "no way",
        ),
    ],
)
def test_a_mistake_is_named_with_its_file_place_and_cause(old, new, place, cause):
    message = refusal(old, new)
    assert message.startswith(f"tee.toml: {place}: ")
    assert cause in message


@pytest.mark.parametrize(
    ("old", "new", "place", "cause"),
    [
        ("[0, 100]", "[0, 0]", "roads.north_st", "two points at (0, 0)"),
        ("[0, 100]", "[0, 20]", "roads.north_st", "too short"),
        ("[0, 100]", "[100, 15]", "junctions.middle", "meet at 9 degrees"),
        ('"north" }', '"north", via = [[0, 60], [9, 50]] }', "roads.north_st", "the bend at"),
        ('"north" }', '"north", via = [[0, 60], [70, 60], [70, -60], [170, -60], [170, 100]] }',
         "roads.east_st", "overlaps roads.north_st near (68, "),
        ('"signal"', '"signal", green_s = 10', "junctions.middle", "is too short for people"),
        ('"signal"', '"stop", turns.north_st = ["straight"]', "junctions.middle.turns.north_st",
         "no way out is 'straight'"),
    ],
)  # fmt: skip
def test_impossible_geometry_is_named_with_its_place_and_cause(old, new, place, cause):
    message = refusal(old, new)
    assert message.startswith(f"tee.toml: {place}: ")
    assert cause in message


def test_broken_toml_is_named_by_its_line():
    assert re.match(r"tee.toml: not valid TOML: .*line 5", refusal("= 4", "= four"))


def test_several_mistakes_are_listed_together():
    assert len(refusal("[0, 0]", "[nan, nan]").splitlines()) == 2


@pytest.mark.parametrize("line", ["a{} = 1", "[a{}]", "a = {{ b{} = 1 }}"])
@pytest.mark.parametrize("part", [".a", ' . "a"'])
def test_a_deeply_dotted_key_is_refused_before_it_is_parsed(line, part):
    with pytest.raises(LevelError, match="line 2: a key is nested too deeply"):
        parse_level("version = 1\n" + line.format(part * 1000))


def test_deep_nesting_is_refused():
    assert "nested too deeply" in refusal("[0, 0]", "[" * 5000 + "]" * 5000)


@pytest.mark.parametrize(
    "data",
    [TEE.encode(), TEE.encode("utf-8-sig"), TEE.replace("\n", "\r\n").encode("utf-8-sig")],
    ids=["plain", "byte order mark", "windows"],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "tee.toml").write_bytes(data)
    level = load_level(tmp_path / "tee.toml")
    assert level.name == "Café corner"
    assert level.model_dump() == parse_level(TEE).model_dump()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (TEE.encode("cp1252"), "save the file as UTF-8"),
        (TEE.encode("utf-16"), "save the file as UTF-8"),
        (b"#" * (MAX_FILE_BYTES + 1), "larger than the limit"),
        (b"", "version: is missing"),
    ],
    ids=["cp1252", "utf-16", "huge", "empty"],
)
def test_a_file_that_is_no_level_is_refused(tmp_path, data, cause):
    (tmp_path / "tee.toml").write_bytes(data)
    with pytest.raises(LevelError, match=f"tee.toml: .*{cause}"):
        load_level(tmp_path / "tee.toml")


def test_a_folder_or_a_misspelt_name_is_refused(tmp_path):
    with pytest.raises(LevelError, match="cannot be read"):
        load_level(tmp_path)
    with pytest.raises(LevelError, match="did you mean 'four_blocks'"):
        load_level("four-blocks")


def test_overrides_replace_values_and_are_checked_like_the_rest():
    assert parse_level(TEE, overrides={"settings.stop_time_s": 1}).settings.stop_time_s == 1
    with pytest.raises(LevelError, match=r"settings\.stop_time_s: .* not -1"):
        parse_level(TEE, overrides={"settings.stop_time_s": -1})
    with pytest.raises(LevelError, match="did you mean 'middle'"):
        parse_level(TEE, overrides={"junctions.midle.control": "stop"})
    with pytest.raises(LevelError, match="'name' is not a table"):
        parse_level(TEE, overrides={"name.short": "x"})


@pytest.mark.parametrize("name", bundled_levels())
def test_every_bundled_level_builds(name):
    level = load_level(name)
    assert {street.name for street in build_network(level).layout.streets} == set(level.roads)


@pytest.mark.parametrize(
    ("control", "signs"),
    [
        ("signal", {"signal"}),
        ("all-way-stop", {"stop"}),
        ("priority", {"yield", "none"}),
        ("uncontrolled", {"none"}),
    ],
)
def test_a_grid_has_the_size_and_control_asked_for(control, signs):
    layout = build_network(parse_level(grid_text(2, 80, control))).layout
    assert {place.at for place in layout.junctions} == {
        (x, y) for x in (-80, 0, 80) for y in (-80, 0, 80)
    }
    assert {line.control for line in layout.stop_lines} == signs
