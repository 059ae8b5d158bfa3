"""Lets tests call geometry and braking kernels, which otherwise only kernels can."""

import numba

from sim3d.engine.vehicles import braking
from sim3d.geometry import footprints, index
from sim3d.jit.linking import EntryPipeline


@numba.njit(pipeline_class=EntryPipeline)
def overlap(boxes):
    return footprints.overlap(boxes[0], boxes[1])


@numba.njit(pipeline_class=EntryPipeline)
def hit_distance(ray, boxes):
    return footprints.hit_distance(ray, boxes[0])


@numba.njit(pipeline_class=EntryPipeline)
def refill_and_gather(tables, boxes, x, y, reach_x, reach_y):
    for row in range(len(boxes)):
        tables.bodies[row].box, tables.bodies[row].sort = boxes[row], 1
    index.sort_layer(tables, tables.layers[0], len(boxes))
    return index.gather(tables, index.ANY_SORT, (x, y, 0.0), reach_x, reach_y)


@numba.njit(pipeline_class=EntryPipeline)
def safe_speed(room, dt):
    return braking.safe_speed(room, dt)
