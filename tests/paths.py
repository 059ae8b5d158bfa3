"""Where the tests find files."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
STORED = ROOT / "tests" / "stored"
DATA = ROOT.parent / "shared" / "data"  # other people's files, which are no part of the project
EXAMPLES = ROOT / "docs" / "examples"
