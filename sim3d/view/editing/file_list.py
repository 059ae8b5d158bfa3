"""The levels and maps that there are to open: the bundled ones, and those in a folder."""

from contextlib import suppress
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from sim3d.importers import is_imported
from sim3d.level import bundled_levels
from sim3d.view.editing.edit_session import reason_for
from sim3d.view.panels import widgets
from sim3d.view.panels.theme import DIM, SMALL_PX, px

HEIGHT_PX, BUNDLED_PX = 280, 160
FOLDER_ICON, FILE_ICON, UP_ICON = "\uf07b", "\uf0f6", "\uf148"


class FileList:
    def __init__(self, folder: Path) -> None:
        self._bundled, self._visits = bundled_levels(), 0
        self._enter(folder.absolute())

    def draw(self) -> str | None:
        """Gives the name or the path that has been clicked."""
        imgui.begin_group()
        widgets.heading("Bundled")
        imgui.begin_child("bundled", ImVec2(px(BUNDLED_PX), px(HEIGHT_PX)))
        clicked = [name for name in self._bundled if widgets.row("", name)]
        imgui.end_child()
        imgui.end_group()
        imgui.same_line(spacing=px(12))
        imgui.begin_group()
        with widgets.font(SMALL_PX - 2, bold=True):
            imgui.set_cursor_pos_y(imgui.get_cursor_pos_y() + px(2))
            room_px = imgui.get_content_region_avail().x
            widgets.text(widgets.shortened(str(self.folder)[::-1], room_px)[::-1], DIM)
        imgui.begin_child(str(self._visits), ImVec2(0, px(HEIGHT_PX)))  # so each starts at its top
        clicked += map(str, self._draw_folder())
        imgui.end_child()
        imgui.end_group()
        return next(iter(clicked), None)

    def _draw_folder(self) -> list[Path]:
        folder, clicked = self.folder, []
        if folder.parent != folder and widgets.row(UP_ICON, "Up one folder"):
            self._enter(folder.parent)
        for is_file, path in self._entries:
            if is_file and widgets.row(FILE_ICON, path.name):
                clicked.append(path)
            elif not is_file and widgets.row(FOLDER_ICON, path.name):
                self._enter(path)
        if self._remark:
            widgets.note(self._remark)
        return clicked

    def _enter(self, folder: Path) -> None:
        self.folder, self._visits = folder, self._visits + 1
        try:
            self._entries = _entries_of(folder)
            has_file = any(is_file for is_file, _ in self._entries)
            self._remark = "" if has_file else "No levels or maps are here."
        except OSError as error:
            self._entries, self._remark = [], reason_for(error)


def _entries_of(folder: Path) -> list[tuple[bool, Path]]:
    """Whether each is a file. The files come first."""
    entries = []
    for path in folder.iterdir():
        can_be_opened = path.suffix.lower() == ".toml" or is_imported(path.suffix)
        with suppress(OSError):  # a link may lead where the user may not look
            if not path.name.startswith(".") and (path.is_dir() or can_be_opened):
                entries.append((not path.is_dir(), path))
    return sorted(entries, key=lambda entry: (not entry[0], entry[1].name.casefold()))
