"""Runs written to files, and read back. `docs/reference/files.md` describes them."""

from sim3d.errors import RecordingError
from sim3d.recording.reader import Recording
from sim3d.recording.recorder import record

__all__ = ["Recording", "RecordingError", "record"]
