"""The generated tables are those of today's code."""

import subprocess
import sys

from tests.paths import ROOT


def test_the_generated_tables_are_up_to_date():
    done = subprocess.run(
        [sys.executable, "-m", "docs.tables", "--check"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{done.stdout}{done.stderr}Run: python -m docs.tables"
