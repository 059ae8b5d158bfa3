"""Paint on the road: lines, hatching, arrows, symbols, bays, stop lines and crosswalks."""

from sim3d.network.layout.shapes import Layout
from sim3d.scenery.approaches import approaches, hand_of
from sim3d.view.render.mesh import Mesh
from sim3d.view.world.markings.arrows import paint_arrows, paint_one_way, paint_ring_arrows
from sim3d.view.world.markings.crossings import paint_crosswalks, paint_stop_line
from sim3d.view.world.markings.kerbside import paint_bays
from sim3d.view.world.markings.lane_lines import paint_ring_line, paint_street
from sim3d.view.world.markings.paint import Paint
from sim3d.view.world.markings.surfaces import paint_humps
from sim3d.view.world.markings.through_lines import paint_through_lines


def markings(layout: Layout) -> Mesh:
    paint, hand, arriving = Paint(), hand_of(layout), approaches(layout)
    held = {(id(each.street), each.end) for each in arriving if each.control != "none"}
    for street in layout.streets:
        paint_street(paint, street, hand, ((id(street), 0) in held, (id(street), 1) in held))
        paint_one_way(paint, street, hand)
    paint_through_lines(paint, layout, arriving)
    for approach in arriving:
        paint_stop_line(paint, approach)
    paint_arrows(paint, layout, arriving)
    paint_ring_arrows(paint, layout)
    for place in layout.junctions:
        paint_ring_line(paint, place)
    paint_crosswalks(paint, layout)
    paint_bays(paint, layout)
    paint_humps(paint, layout)
    return paint.mesh()
