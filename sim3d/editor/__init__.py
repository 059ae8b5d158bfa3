"""Undoable edits of a level, with no window. `docs/reference/python.md` describes them."""

from sim3d.editor.editor import Editor
from sim3d.editor.plan import Snap
from sim3d.editor.recovery import Recovery

__all__ = ["Editor", "Recovery", "Snap"]
