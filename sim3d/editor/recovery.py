"""Keeps a copy of unsaved work, so that it survives a process that is killed."""

import hashlib
import json
import os
import uuid
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from sim3d.editor.editor import Editor
from sim3d.files import atomic_path
from sim3d.level.stored import without_idle_keys

VERSION = 2


class Recovery:
    """Call `keep` after each change. Each editor has a draft of its own, named after its level."""

    def __init__(self, editor: Editor) -> None:
        self._editor, self._own = editor, uuid.uuid4().hex
        self._folder = (
            Path(os.environ.get("SIM3D_STATE_DIR") or user_state_path("sim3d")) / "drafts"
        )

    def found(self) -> Path | None:
        """The newest draft of this level that another editor has left."""
        drafts = (path for path in self._folder.glob(f"{self._key}-*.json") if path != self._path)
        return max(drafts, key=lambda path: path.stat().st_mtime, default=None)

    def recover(self, draft: Path) -> None:
        """Take a draft's work up, as one edit."""
        try:
            stored = json.loads(draft.read_bytes())
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{draft}: it is damaged: {error}") from None
        if not isinstance(stored, dict) or stored.get("version") not in range(1, VERSION + 1):
            raise ValueError(f"{draft}: not a draft that this sim3d can read")
        level: Any = stored.get("level")
        is_early = stored["version"] == 1 and isinstance(level, dict)
        self._editor.replace(without_idle_keys(level) if is_early else level)
        self.keep()
        draft.unlink(missing_ok=True)

    def keep(self) -> None:
        kept = None if self._editor.is_saved else self._path
        if kept:
            self._folder.mkdir(parents=True, exist_ok=True)
            with atomic_path(kept) as scratch:
                stored = {"version": VERSION, "level": self._editor.document}
                scratch.write_text(json.dumps(stored), encoding="utf-8")
        self.discard(but=kept)

    def discard(self, but: Path | None = None) -> None:
        for path in self._folder.glob(f"*-{self._own}.json"):
            if path != but:
                path.unlink(missing_ok=True)

    @property
    def _key(self) -> str:
        return hashlib.sha256(os.fsencode(self._editor.origin)).hexdigest()[:16]

    @property
    def _path(self) -> Path:
        return self._folder / f"{self._key}-{self._own}.json"
