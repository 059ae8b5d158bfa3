"""Paint on the road: lines, hatching, arrows, symbols, bays, stop lines and crosswalks."""

from sim3d.network.layout.shapes import Layout
from sim3d.scenery.approaches import approaches
from sim3d.scenery.crossings import mid_block_crossings
from sim3d.view.render.mesh import Mesh
from sim3d.view.world.markings.arrows import (
    paint_arrows,
    paint_mini_roundabout,
    paint_one_way,
    paint_ring_arrows,
)
from sim3d.view.world.markings.british import paint_british_lines, zig_zags_m
from sim3d.view.world.markings.conventions import Convention
from sim3d.view.world.markings.crossings import paint_crosswalks, paint_stop_line
from sim3d.view.world.markings.kerbside import paint_bays
from sim3d.view.world.markings.lane_lines import paint_ring_line, paint_street
from sim3d.view.world.markings.paint import Paint
from sim3d.view.world.markings.surfaces import paint_humps
from sim3d.view.world.markings.through_lines import paint_through_lines


def markings(layout: Layout) -> Mesh:
    paint, convention, arriving = Paint(), Convention.of(layout), approaches(layout)
    crossings = mid_block_crossings(layout, arriving)
    held = {(id(each.street), each.end) for each in arriving if each.control != "none"}
    crossed = {each.roadway for each in arriving if each.lines[0].junction in crossings}
    for street in layout.streets:
        clear_m = [0.0, 0.0]
        if layout.style == "british":
            clear_m = zig_zags_m(street, crossed)
            paint_british_lines(paint, street, convention.hand, clear_m)
        is_held = (id(street), 0) in held, (id(street), 1) in held
        paint_street(paint, street, convention, is_held, clear_m)
        paint_one_way(paint, street, convention.hand)
    paint_through_lines(paint, layout, arriving)
    for approach in arriving:
        paint_stop_line(paint, approach, convention, is_crossing=approach.roadway in crossed)
    paint_arrows(paint, layout, arriving)
    paint_ring_arrows(paint, layout)
    for place in layout.junctions:
        paint_ring_line(paint, place)
        paint_mini_roundabout(paint, place, convention.hand)
    paint_crosswalks(paint, layout)
    paint_bays(paint, layout)
    paint_humps(paint, layout)
    return paint.mesh()
