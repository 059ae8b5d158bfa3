"""Writes the tables into their pages. With `--check`, only says which pages are out of date."""

import sys
from pathlib import Path

from cogapp import Cog

pages = sorted(map(str, Path(__file__).parents[1].rglob("*.md")))
mode = sys.argv[1:] or ["-r"]
sys.exit(Cog().main(["cog", "-P", "-U", "--verbosity=1", *mode, *pages]))
