"""Runs a `sim3d` command that opens a window, and reports on every frame."""

import shlex
import sys

from spying import report, report_each_frame

from sim3d.cli import app

if __name__ == "__main__":
    report_each_frame(lambda *_: {})
    app(shlex.split(sys.argv[1]), standalone_mode=False)
    report({"digest": None})  # what `Window.quit` waits for
