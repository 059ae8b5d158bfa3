"""The editor in the window: its toolbox, its keys, and the panel for whatever is chosen."""

import sys
from collections.abc import Callable
from functools import partial

from imgui_bundle import imgui

from sim3d.editor import Editor
from sim3d.editor.plan import Document
from sim3d.level.fields import MAX_LANES
from sim3d.view.editing import fields, junction_panel, road_panel, settings
from sim3d.view.editing.dialogs import Action, Dialogs
from sim3d.view.editing.edit_session import EditSession
from sim3d.view.editing.handles import REFUSED, Handles
from sim3d.view.editing.section_panel import SectionPanel
from sim3d.view.editing.tools import HINTS, Chosen, Tools
from sim3d.view.panels import widgets
from sim3d.view.panels.board import Board
from sim3d.view.panels.menus import WIDTH_PX as MENU_PX
from sim3d.view.panels.theme import MARGIN_PX, SMALL_PX, px
from sim3d.view.render.viewpoint import Pixel
from sim3d.view.session.session import Session

SETTINGS_PX, OBJECTION_PX = 340, 520
SECTION_PX = 600, 900  # at least, and at most
CONTROL = "Cmd" if sys.platform == "darwin" else "Ctrl"
CITY = Chosen("", "")
PANELS = {
    "roads": road_panel.draw_road,
    "junctions": junction_panel.draw_junction,
    "bus_stops": settings.draw_stop,
    "gates": settings.draw_gate,
    "footpaths": settings.draw_footpath,
    "squares": settings.draw_square,
    "benches": settings.draw_bench,
}


class Toolbox:
    """The editor is made when its menu is first opened, since opening a large map takes time."""

    def __init__(self, session: Session, board: Board, make_editor: Callable[[], Editor]) -> None:
        self._session, self._menus, self._make_editor = session, board.menus, make_editor
        self._editing: EditSession | None = None
        self._benches: list[object] = []
        board.menus.add_first("Edit", "\uf040", self._draw_toolbox)
        board.extra_panels.append(self._draw)

    @property
    def has_pointer(self) -> bool:
        """Whether clicks on the map go to the tools."""
        return self._editing is not None and self._menus.open == "Edit"

    @property
    def editing(self) -> EditSession:
        if self._editing is None:
            self._editing = EditSession(self._session, self._make_editor())
            self.tools, self._dialogs = Tools(self._editing), Dialogs(self._editing)
            self._handles = Handles(self._editing, self.tools)
            self._section = SectionPanel(self._editing)
            self._dialogs.offer_recovery()
        return self._editing

    def begin(self) -> None:
        """As `sim3d edit` opens: paused, from above, and with the likeliest tool in hand."""
        self._menus.open, self._session.source.paused = "Edit", True
        self._session.tell("")
        self.editing.look_from_above()
        self.tools.use("Select" if self.editing.editor.level else "Road")

    def hover(self, pixel: Pixel) -> None:
        self.tools.hover(pixel)

    def grab(self, pixel: Pixel) -> bool:
        return not self._dialogs.is_open and self.tools.grab(pixel)

    def drop(self, pixel: Pixel) -> None:
        self.tools.drop(pixel)

    def click(self, pixel: Pixel) -> None:
        if not self._dialogs.is_open:
            self.tools.click(pixel)

    def take_key(self, key: str) -> bool:
        """Returns whether the key was the editor's."""
        if key == "f4":
            self._menus.toggle("Edit")
        if self._editing and self._dialogs.is_open:
            if key == "escape":
                self._dialogs.close()
            return True
        if not self.has_pointer:
            return False
        if key == "escape" and not self.tools.cancel():
            was_idle = self.tools.name == "Select" and not self.tools.chosen
            self.tools.use("Select")
            return not was_idle
        if key in ("backspace", "control-z") and self.tools.take_back():
            return True
        actions: dict[str, Action] = {
            "escape": self.tools.cancel,  # cancel what is under way
            "enter": self.tools.finish,  # finish a bus line, a footpath or a square
            "delete": self.tools.delete_chosen,  # delete what is selected
            "control-z": partial(self.editing.apply, Editor.undo),  # undo
            "control-y": partial(self.editing.apply, Editor.redo),  # redo
            "control-shift-z": partial(self.editing.apply, Editor.redo),  # redo
            "control-s": self._dialogs.save,  # save
            "control-o": self._dialogs.open,  # open a bundled level or a file
        }
        actions.get(key, lambda: None)()
        return key in actions

    def before_closing(self, close: Callable[[], None]) -> None:
        if (editing := self._editing) is None:
            return close()

        def leave() -> None:
            editing.recovery.discard()
            close()

        self._dialogs.once_safe(leave)

    def _draw_toolbox(self) -> None:
        editor, tools, source = self.editing.editor, self.tools, self._session.source
        self._draw_tools(tools)
        imgui.separator()
        with widgets.font(SMALL_PX):
            self._draw_file_buttons(self.editing, self._dialogs)
            imgui.begin_disabled(editor.level is None)
            if widgets.button("City settings", on=tools.chosen == CITY, width_px=-1):
                tools.chosen = None if tools.chosen == CITY else CITY
        words = "Run" if source.paused else "Pause"
        if widgets.button(words, on=source.paused, width_px=-1, key="Space"):
            source.toggle_pause()
        imgui.end_disabled()
        name = editor.path.name if editor.path else "No file yet"
        widgets.note(name + ("" if editor.is_saved else ", with unsaved changes"))

    def _draw_tools(self, tools: Tools) -> None:
        if name := fields.choice("", {name: name for name in HINTS}, tools.name, columns=3):
            tools.use(name)
        with widgets.at_least(px(38)):
            widgets.note(HINTS[tools.name])
        if tools.name == "Road":
            keys = tools.road_keys
            keys["lanes"] = fields.count("Lanes", keys["lanes"], 1, MAX_LANES) or keys["lanes"]
            keys["one_way"] ^= (
                fields.choice("Traffic", road_panel.WAYS, keys["one_way"]) is not None
            )
        if tools.line_stops or tools.corners:
            if widgets.button(f"Finish the {tools.name.lower()}", width_px=-1, key="Enter"):
                tools.finish()
            if widgets.button("Take back a click", width_px=-1, key="Backspace"):
                tools.take_back()

    def _draw_file_buttons(self, editing: EditSession, dialogs: Dialogs) -> None:
        """One with no hint has nothing to do."""
        editor = editing.editor
        buttons: tuple[tuple[str, str, Action], ...] = (
            ("Undo", editor.next_undo, partial(editing.apply, Editor.undo)),
            ("Redo", editor.next_redo, partial(editing.apply, Editor.redo)),
            ("Clear map", "Undo brings it back", partial(editing.apply, Editor.clear)),
            ("Open", f"{CONTROL}+O", dialogs.open),
            ("Save", f"{CONTROL}+S", dialogs.save),
            ("Save as", "Under a new name", dialogs.save_as),
        )
        for (words, hint, action), width in zip(buttons, widgets.columns(3), strict=False):
            with widgets.disabled(not hint):
                is_pressed = widgets.button(words, width_px=width, hint=hint)
            if is_pressed:
                action()

    def _draw(self) -> None:
        if self._editing is None:
            return
        session, editing, tools = self._session, self._editing, self.tools
        if editing.editor.level is None and session.rig.name not in ("top", "fly"):
            editing.look_from_above()
        self._drop_what_is_gone(editing.document)
        objection, below_px = tools.objection or editing.refusal, 0.0
        if self.has_pointer:
            session.select(None)
            if tools.chosen and tools.chosen.table == "roads":
                below_px = self._draw_section(tools.chosen.name)
                objection = tools.objection or editing.refusal or self._section.objection
            self._handles.draw(objection.culprits if objection else [])
            self._draw_chosen(editing)
        if objection:
            with widgets.panel("objection", (0.5, 1), (0, below_px), px(OBJECTION_PX)):
                widgets.text(objection.reason, REFUSED, wrapped=True)
        self._dialogs.draw()

    def _drop_what_is_gone(self, document: Document) -> None:
        """Benches go by their places in a list, so any change to that may mean another."""
        benches, chosen = document.get("benches", []), self.tools.chosen
        if chosen and chosen != CITY:
            is_there = chosen.name in document.get(chosen.table, {})
            if not (benches == self._benches if chosen.table == "benches" else is_there):
                self.tools.chosen = None
        self._benches = benches

    def _draw_section(self, road: str) -> float:
        """Between the toolbox and the road's panel. Returns how much height it takes."""
        spare_px = self._session.city.size_px[0] - 2 * px(max(MENU_PX, SETTINGS_PX) + 2 * MARGIN_PX)
        width_px = min(max(spare_px, px(SECTION_PX[0])), px(SECTION_PX[1]))
        with widgets.panel("section", (0.5, 1), width_px=width_px):
            self._section.draw(road)
            return imgui.get_window_height() + px(6)

    def _draw_chosen(self, editing: EditSession) -> None:
        level, chosen = editing.editor.level, self.tools.chosen
        if level and chosen:
            with widgets.panel("settings", (1, 0), width_px=px(SETTINGS_PX)):
                imgui.push_id(repr(chosen))
                if chosen == CITY:
                    settings.draw_city(editing, level)
                else:
                    PANELS[chosen.table](editing, level, chosen.name)
                imgui.pop_id()
