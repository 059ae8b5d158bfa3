"""Opens the real window on a recording, and reports on every frame."""

import sys

from imgui_bundle import imgui
from spying import agents_pixels, report, report_each_frame, rows

from sim3d import view
from sim3d.recording import Recording


def describe(session, _):
    return {
        "time": session.frame.time,
        "scrubber": imgui.internal.find_window_by_name("scrubber").rect().max.x,
        "agents": rows(session.frame.snapshot.id, agents_pixels(session)),
    }


if __name__ == "__main__":
    report_each_frame(describe)
    with Recording(sys.argv[1]) as recording:
        recording.seek(float(sys.argv[2]))
        view.show(recording, options=view.Options(quality="low"))
    report({"closed_at": recording.time, "digest": None})
