"""The window's keys, cameras and overlays, and the editor's tools."""

from docs.tables import table
from docs.tables.comments import code, commented, sentence
from sim3d.view import keymap, options
from sim3d.view.editing.toolbox import Toolbox
from sim3d.view.editing.tools import HINTS


def keys() -> str:
    """Those of the help panel."""
    return table(["Input", "Does"], [(k.replace("  ", ", "), does) for k, does in keymap.HELP])


def cameras() -> str:
    return _choices("--camera", keymap.CAMERA_KEYS, "CAMERAS = (")


def overlays() -> str:
    return _choices("--overlay", keymap.OVERLAY_KEYS, "OVERLAYS = (")


def editor_tools() -> str:
    return table(["Tool", "Use"], HINTS.items())


def editor_keys() -> str:
    rows = [
        (key.title().replace("Control", "Ctrl").replace("-", "+"), sentence(does))
        for key, does in commented(Toolbox.take_key)
    ]
    return table(["Key", "Does"], rows)


def qualities() -> str:
    rows = [
        (
            code(name),
            "Soft"
            if "SOFT" in each.features
            else "Hard"
            if each.shadow_map_px
            else "On the ground",
            "Detailed" if "DETAILED" in each.features else "Plain",
            "Smooth" if each.smooth_edges else "Plain",
            f"The nearest {each.most_detailed:,}",
        )
        for name, each in options.QUALITIES.items()
    ]
    return table(["`--quality`", "Shadows", "Surfaces", "Edges", "Agents with full models"], rows)


def _choices(option: str, names_by_key: dict[str, str], start: str) -> str:
    says = dict(commented(options, between=(start, "\n)")))
    rows = [(key.upper(), code(name), sentence(says[name])) for key, name in names_by_key.items()]
    return table(["Key", code(option), "Shows"], rows)
