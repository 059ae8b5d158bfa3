"""Opening, saving and closing, with the questions that keep work from being lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from sim3d.editor import Editor
from sim3d.level import bundled_levels
from sim3d.view.editing.edit_session import EditSession, reason_for
from sim3d.view.editing.file_list import FileList
from sim3d.view.editing.handles import REFUSED
from sim3d.view.panels import widgets
from sim3d.view.panels.theme import px

Action = Callable[[], object]
Answers = dict[str, Action]

WIDTH_PX = 500


class Dialogs:
    def __init__(self, editing: EditSession) -> None:
        self._editing = editing
        self._draw: Action | None = None
        self._typed, self._problem, self._is_new = "", "", False

    @property
    def is_open(self) -> bool:
        return self._draw is not None

    def draw(self) -> None:
        if self._draw:
            if self._is_new:
                imgui.set_next_window_focus()
            with widgets.panel("dialog", (0.5, 0.4), width_px=px(WIDTH_PX)):
                self._draw()
                if self._problem:
                    widgets.text(self._problem, REFUSED, wrapped=True)

    def close(self) -> None:
        self._draw = None

    def offer_recovery(self) -> None:
        recovery = self._editing.recovery
        if draft := recovery.found():
            answers: Answers = {
                "Recover": partial(self._editing.apply, lambda _: recovery.recover(draft)),
                "Discard": partial(draft.unlink, missing_ok=True),
                "Later": self.close,
            }
            self._ask(
                "Unsaved work was found", "An editor of this level ended without saving.", answers
            )

    def once_safe(self, then: Action) -> None:
        """Do something that would lose unsaved work, after asking."""
        if self._editing.editor.is_saved:
            then()
        else:
            answers: Answers = {
                "Save": partial(self.save, then),
                "Discard": then,
                "Cancel": self.close,
            }
            self._ask("Save your changes?", "They are lost if you discard them.", answers)

    def save(self, then: Action = lambda: None) -> None:
        if path := self._editing.editor.path:
            self._write(path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Action = lambda: None) -> None:
        def confirm(typed: str) -> None:
            path = Path(typed).expanduser()
            path = path if path.suffix.lower() == ".toml" else Path(f"{path}.toml")
            if path.exists() and path != self._editing.editor.path:
                answers: Answers = {
                    "Replace": partial(self._write, path, then),
                    "Cancel": self.close,
                }
                self._ask("Replace that file?", f"{path} exists already.", answers)
            else:
                self._write(path, then)

        typed = str(self._editing.editor.path or "my_town.toml")
        self._ask_for_file("Save as", f"A plain name is saved in {Path.cwd()}", typed, confirm)

    def open(self) -> None:
        path = self._editing.editor.path
        files = FileList(path.parent if path else Path.cwd())

        def confirm(typed: str) -> None:
            is_bundled = typed in bundled_levels()
            self._editing.open(
                Editor(typed if is_bundled else files.folder / Path(typed).expanduser())
            )
            self.offer_recovery()

        hint = "Click a level, or a map to import; or type its path."
        self.once_safe(partial(self._ask_for_file, "Open", hint, "", confirm, files))

    def _write(self, path: Path, then: Action, *, force: bool = False) -> None:
        if not force and self._editing.editor.would_overwrite_changes(path):
            answers: Answers = {
                "Save as": partial(self.save_as, then),
                "Replace": partial(self._write, path, then, force=True),
                "Cancel": self.close,
            }
            words = f"Something else has changed {path}. Replacing it loses that change."
            self._ask("The file has changed", words, answers)
        elif self._editing.apply(lambda editor: editor.save(path, force=force)):
            self._editing.session.tell(f"saved as {path}")
            then()

    def _ask(self, heading: str, words: str, answers: Answers) -> None:
        def draw() -> None:
            widgets.title(heading)
            widgets.text(words, wrapped=True)
            self._draw_answers(answers)

        self._draw, self._problem = draw, ""

    def _ask_for_file(
        self,
        verb: str,
        hint: str,
        typed: str,
        confirm: Callable[[str], None],
        files: FileList | None = None,
    ) -> None:
        def answer() -> None:
            try:
                if self._typed.strip():
                    confirm(self._typed.strip())
            except (ValueError, OSError, RuntimeError) as error:
                self._draw, self._problem = draw, reason_for(error)

        def draw() -> None:
            widgets.title(verb)
            clicked = files.draw() if files else None
            if self._is_new:
                imgui.set_keyboard_focus_here()
            imgui.set_next_item_width(-1)
            flags = imgui.InputTextFlags_.enter_returns_true.value
            is_entered, self._typed = imgui.input_text("##file", self._typed, flags)
            self._is_new &= not imgui.is_item_active()
            widgets.note(hint)
            self._draw_answers({"OK": answer, "Cancel": self.close})
            if is_entered or clicked:
                self._typed = clicked or self._typed
                self.close()
                answer()

        self._draw, self._typed, self._problem, self._is_new = draw, typed, "", True

    def _draw_answers(self, answers: Answers) -> None:
        widths = widgets.columns(len(answers))
        for index, (words, action) in enumerate(answers.items()):
            if widgets.button(words, on=index == 0, width_px=next(widths)):
                self.close()
                action()
