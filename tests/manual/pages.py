"""The manual's pages, and their blocks of code."""

import re

import pytest

from tests.paths import ROOT

README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/**/*.md"))]
GUIDES = [README, *sorted(ROOT.glob("docs/guides/*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def fenced(page):
    """Each block's language and text, in order."""
    return re.findall(r"^```(\w*)\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


def blocks(page, language):
    return [text for each, text in fenced(page) if each == language]


def file_named_by(block):
    """The file that a block is to be saved as, if its first line is a comment that names one."""
    found = re.match(r"# (\S+\.(?:py|toml))\n", block)
    return found and found[1]


def for_each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)
