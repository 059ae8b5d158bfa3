"""Undoable edits of a level, with no window. `docs/editing.md` describes them."""

from sim3d.editor.editor import Editor
from sim3d.editor.plan import Snap

__all__ = ["Editor", "Snap"]
