"""The panel for a road's cross-section. One that is refused stays in it, to be mended."""

import math
import re
from typing import Any, NamedTuple

from imgui_bundle import imgui

from sim3d.editor import plan, sections, strip_edits
from sim3d.editor.refusals import strip_named
from sim3d.editor.sections import Section
from sim3d.level.road import TRAVELLED
from sim3d.network.roads.cross_section import GUTTER_M, kinds_fitting
from sim3d.network.vehicle_kinds import kinds_named
from sim3d.view.editing import fields
from sim3d.view.editing.edit_session import EditSession, Objection
from sim3d.view.editing.handles import REFUSED, looking_along
from sim3d.view.editing.road_panel import KINDS
from sim3d.view.editing.strip_drawing import ARROWS, LOOKS, Gesture, StripDrawing
from sim3d.view.panels import widgets
from sim3d.view.panels.theme import DIM, SMALL_PX, px
from sim3d.view.wording import compass_point, spoken

ADDED: dict[str, Any] = {look.title: type_ for type_, look in LOOKS.items() if type_ != "verge"}
TYPES: dict[str, Any] = {title: each for title, each in ADDED.items() if each != "sidewalk"}
LABEL_PX, WIDTH_FIELD_PX = 72, 64
FOLD_ICONS = "\uf078", "\uf077"


class Refused(NamedTuple):
    """Strips that could not be built."""

    instead_of: Section
    draft: Section
    at_fault: int
    objection: Objection


class SectionPanel:
    def __init__(self, editing: EditSession) -> None:
        self._editing, self._drawing = editing, StripDrawing()
        self._road, self._built = "", Section()
        self._chosen, self._is_folded = 0, False
        self._refused: dict[str, Refused] = {}  # by road, so that looking at another loses nothing

    @property
    def objection(self) -> Objection | None:
        return refused.objection if (refused := self._refused.get(self._road)) else None

    @property
    def _draft(self) -> Section:
        return refused.draft if (refused := self._refused.get(self._road)) else self._built

    def draw(self, road: str) -> None:
        self._follow(road)
        heading = looking_along(self._editing.document, road).heading
        imgui.push_id(road)
        with widgets.font(SMALL_PX), widgets.spacing(imgui.StyleVar_.frame_padding, 4, 3):
            self._draw_header(compass_point(heading))
            if not self._is_folded:
                left, right = (compass_point(heading + side * math.pi / 2) for side in (1, -1))
                at_fault = self._refused[road].at_fault if self.objection else None
                gesture = self._drawing.draw(self._draft, self._chosen, at_fault, (left, right))
                with fields.labels_of(LABEL_PX):
                    self._draw_controls(heading)
                self._obey(gesture)  # last, so that a width being typed goes to its own strip
        imgui.pop_id()

    def _follow(self, road: str) -> None:
        """An undo, or another panel, may have changed the road."""
        self._built = built = self._editing.editor.section(road)
        if road != self._road:
            self._road = road
            self._chosen = max(at for at, each in enumerate(built) if "direction" in each)
        if self.objection and self._refused[road].instead_of != built:
            del self._refused[road]
        self._chosen = min(self._chosen, len(self._draft) - 1)

    def _revert(self) -> None:
        self._refused.pop(self._road, None)
        self._follow(self._road)

    def _draw_header(self, towards: str) -> None:
        room_px, draft = imgui.get_content_region_avail().x, self._draft
        total_m = 2 * GUTTER_M + sum(each["width_m"] for each in draft)
        roadway_m = total_m - sum(s["width_m"] for s in draft if s["type"] in strip_edits.ROADSIDE)
        imgui.align_text_to_frame_padding()
        with widgets.font(SMALL_PX, bold=True):
            widgets.text(f"Cross-section, looking {towards}")
        imgui.same_line(spacing=px(10))
        if self.objection:
            widgets.text("Not built: mend it, or", REFUSED)
            imgui.same_line()
            if widgets.button("Revert", width_px=px(64)):
                self._revert()
        else:
            widgets.text(f"{total_m:.4g} m wide, {roadway_m:.4g} m between kerbs", DIM)
        imgui.same_line(imgui.get_cursor_pos_x() + room_px - px(26))
        self._is_folded ^= widgets.button(FOLD_ICONS[self._is_folded], width_px=px(26))

    def _obey(self, gesture: Gesture | None) -> None:
        if gesture is None:
            return
        did, self._chosen, to = gesture
        if did == "resize":
            self._change(width_m=to)
        elif did == "move":
            self._try(*strip_edits.moved(self._draft, self._chosen, int(to), self._is_sound))

    def _draw_controls(self, heading: float) -> None:
        if added := fields.choice("Add", ADDED, None):
            self._try(*strip_edits.added(self._draft, added, self._chosen, self._is_sound))
        imgui.separator()
        strip = self._draft[self._chosen]
        imgui.push_id(self._chosen)
        with widgets.disabled(strip["type"] in strip_edits.ROADSIDE):
            if type_ := fields.choice("Type", TYPES, strip["type"]):
                self._try(strip_edits.retyped(self._draft, self._chosen, type_), self._chosen)
        self._draw_width_and_direction(strip, heading)
        with widgets.disabled(strip["type"] not in TRAVELLED):
            self._draw_access(strip)
        imgui.pop_id()

    def _draw_width_and_direction(self, strip: plan.Document, heading: float) -> None:
        width_m = fields.number("Width, m", strip["width_m"], px(WIDTH_FIELD_PX))
        if width_m is not None:
            self._change(width_m=width_m)
        imgui.same_line(spacing=px(12))
        widths = widgets.columns(3)
        with widgets.disabled(strip["type"] not in TRAVELLED):
            for (way, arrow), turn in zip(ARROWS.items(), (0, math.pi), strict=True):
                words = f"{arrow}  Towards {compass_point(heading + turn)}"
                if widgets.button(words, on=strip.get("direction") == way, width_px=next(widths)):
                    self._change(direction=way)
        rest = strip_edits.removed(self._draft, self._chosen)
        with widgets.disabled(not rest):
            words = "sidewalk" if strip["type"] == "verge" else spoken(strip["type"])
            if widgets.button(f"Remove {words}", width_px=next(widths)):
                self._try(rest, max(min(self._chosen, len(rest) - 1), 0))

    def _draw_access(self, strip: plan.Document) -> None:
        level, is_travelled = self._editing.simulation.level, strip["type"] in TRAVELLED
        fitting = [kind for kind in KINDS if kinds_named([kind]) & kinds_fitting(strip["width_m"])]
        usual = {"cycle_lane": ["bicycle"], "bus_lane": ["bus", "bicycle"]}.get(
            strip["type"], level.roads[self._road].kinds or fitting
        )
        kinds = fields.toggles("Open to", KINDS, strip.get("kinds", usual) if is_travelled else [])
        if kinds is not None:
            self._change(kinds=None if {*kinds} == {*usual} else kinds)
        limit = fields.optional_limit("Limit", strip.get("speed_limit_kmh"), "As on the road")
        if keys := fields.settled({"speed_limit_kmh": limit}):
            self._change(**keys)

    def _change(self, **keys: Any) -> None:
        self._try(strip_edits.changed(self._draft, self._chosen, **keys), self._chosen)

    def _try(self, draft: Section, chosen: int) -> None:
        editing, road = self._editing, self._road
        self._chosen = chosen
        if editing.apply(lambda editor: editor.set_section(road, draft)):
            self._revert()
        elif editing.refusal:
            named = strip_named(editing.refusal.reason)
            at_fault, objection = chosen if named is None else named, _about_strips(editing.refusal)
            self._refused[road] = Refused(self._built, draft, at_fault, objection)
            editing.refusal = None

    def _is_sound(self, section: Section) -> bool:
        return sections.is_sound(self._editing.document, self._road, section)


def _about_strips(objection: Objection) -> Objection:
    """Here strips are seen, and not counted."""
    found = re.match(r"roads\.[\w-]+\.section\[\d+\]\.?(\w*): (.*)", objection.reason)
    if not found:
        return objection
    cause = spoken(" ".join(filter(None, found.groups())))
    return Objection(f"The strip in red: {cause}.", [])
