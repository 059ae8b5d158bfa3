"""A chart as a picture. The pointer on a state shows its ways out."""

from html import escape

from sim3d.machines.diagram import Diagram
from sim3d.machines.drawing.boxes import Box
from sim3d.machines.drawing.wires import Drawing, Wire, arrowhead

WIDTH_PX, MARGIN_PX, ZOOM = 480, 8, 1.5
STYLE = (
    "text{font:11px sans-serif;fill:#16202b}.title{font:bold 9px sans-serif;fill:#56677b}"
    ".group{fill:#4a78b0;fill-opacity:.07;stroke:#a9b8ca}.state{fill:#fff;stroke:#56677b}"
    ".first{fill:#c9f2d9}polyline{fill:none;stroke:#33465c}polygon{fill:#33465c}"
)


def as_svg(chart: Diagram) -> str:
    drawing = Drawing(chart, WIDTH_PX)
    width, height = WIDTH_PX + 2 * MARGIN_PX, drawing.height + 2 * MARGIN_PX
    view = f"{-MARGIN_PX} {-MARGIN_PX} {width} {height:g}"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{ZOOM * width:g}" viewBox="{view}">',
        f"<style>{STYLE}</style>",
        f'<rect x="{-MARGIN_PX}" y="{-MARGIN_PX}" width="100%" height="100%" fill="#fff"/>',
        *(_box(chart, name, box) for name, box in drawing.boxes.items()),
        *(_arrow(drawing.wire(*pair)) for pair in drawing.links),
        *(_arrow(wire) for wire in drawing.stubs()),
    ]
    return "\n".join([*parts, "</svg>\n"])


def _box(chart: Diagram, name: str, box: Box) -> str:
    x, y = box.middle
    size = f'width="{box.east - box.west:.1f}" height="{box.south - box.north:g}"'
    outline = f'x="{box.west:.1f}" y="{box.north:g}" {size} rx="4"'
    if name not in chart.states:
        at = f'x="{box.west + 4:.1f}" y="{box.north + 10:g}"'
        return f'<rect class="group" {outline}/><text class="title" {at}>{escape(name)}</text>'
    ways = "&#10;".join(escape(f"{way.ends[1]}: {way.condition}") for way in chart.ways_out(name))
    return (
        f"<g><title>{ways}</title>"
        f'<rect class="state{" first" * (name == chart.initial)}" {outline}/>'
        f'<text x="{x:.1f}" y="{y + 3.5:g}" text-anchor="middle">{escape(name)}</text></g>'
    )


def _arrow(wire: Wire) -> str:
    line, head = (
        " ".join(f"{x:.1f},{y:.1f}" for x, y in each) for each in (wire, arrowhead(wire, 4))
    )
    return f'<polyline points="{line}"/><polygon points="{head}"/>'
