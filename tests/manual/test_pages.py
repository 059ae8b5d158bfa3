"""The manual holds together: its links lead somewhere, and what it names exists."""

import re
from collections import Counter

from tests.manual.pages import PAGES, README, blocks, file_named_by, for_each, text_of
from tests.paths import EXAMPLES, ROOT

CHANGELOG = ROOT / "CHANGELOG.md"


def links_in(page):
    """The file and the anchor of each link that stays in the repository."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors_in(page):
    prose = re.sub(r"^```.*?^```", "", text_of(page), flags=re.DOTALL | re.MULTILINE)
    titles = re.findall(r"^#+ (.*)", prose.lower(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in titles]


@for_each([*PAGES, CHANGELOG])
def test_links_lead_somewhere(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links_in(page)
        if not target.exists() or (anchor and anchor not in anchors_in(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) - {target for target, _ in links_in(README)} == set()


def test_every_picture_and_example_is_linked_to():
    linked = {target for page in PAGES for target, _ in links_in(page)}
    pictures = [path for kind in ("png", "gif", "svg") for path in ROOT.glob(f"docs/**/*.{kind}")]
    assert {*pictures, *EXAMPLES.rglob("*.py")} - linked == set()


def test_the_manual_is_short():
    """Its written words, that is, without the generated tables."""
    text = "\n".join(map(text_of, [*PAGES, CHANGELOG]))
    written = re.sub(r"<!-- \[\[\[cog.*?\[\[\[end\]\]\] -->", "", text, flags=re.DOTALL)
    assert len(written.split()) < 25_000


def test_the_readme_gives_its_two_commands_for_windows_too():
    def for_windows(line):
        return line.replace("python3", "py").replace(" &&", ";").replace("/bin/", "\\Scripts\\")

    commands = "".join(blocks(README, "bash"))
    assert blocks(README, "powershell") == [for_windows(commands)]


@for_each(PAGES)
def test_every_source_file_that_is_named_exists(page):
    paths = [path.as_posix() for top in ("sim3d", "tests") for path in (ROOT / top).rglob("*.py")]
    named = set(re.findall(r"`((?:\w+/)*\w+\.py)`", text_of(page)))
    named -= set(map(file_named_by, blocks(page, "python")))
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in paths)] == []


def test_no_folder_of_the_source_has_more_than_twenty_files():
    counts = Counter(path.parent for path in ROOT.glob("sim3d/**/*.py"))
    assert {folder: count for folder, count in counts.items() if count > 20} == {}
