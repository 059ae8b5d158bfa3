"""Runs written to files. `docs/recordings.md` describes them."""

from sim3d.recording.recorder import record

__all__ = ["record"]
