"""Lets tests call geometry and braking kernels, which otherwise only kernels can."""

import numba

from sim3d.engine import braking
from sim3d.geometry import footprints, index
from sim3d.linking import EntryPipeline


@numba.njit(pipeline_class=EntryPipeline)
def overlap(boxes):
    return footprints.overlap(boxes[0], boxes[1])


@numba.njit(pipeline_class=EntryPipeline)
def hit_distance(ray, boxes):
    return footprints.hit_distance(ray, boxes[0])


@numba.njit(pipeline_class=EntryPipeline)
def refill_and_gather(tables, boxes, x, y, reach_x, reach_y):
    index.clear(tables)
    for row in range(len(boxes)):
        index.insert(tables, boxes[row])
    return index.gather(tables, (x, y, 0.0), reach_x, reach_y)


@numba.njit(pipeline_class=EntryPipeline)
def safe_speed(room, dt):
    return braking.safe_speed(room, dt)
