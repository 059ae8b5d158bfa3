"use strict";
// Points are [x, y, z] in the simulation's axes: metres, with z up.

const plus = (a, b, times = 1) => a.map((each, axis) => each + b[axis] * times);
const minus = (a, b) => plus(a, b, -1);
const scaled = (a, times) => a.map((each) => each * times);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
const unit = (a) => scaled(a, 1 / Math.hypot(...a));
const between = (a, b, share) => plus(a, minus(b, a), share);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const turnBetween = (from, to) => Math.atan2(Math.sin(to - from), Math.cos(to - from));

function direction(heading, pitch) {
  const level = Math.cos(pitch);
  return [Math.cos(heading) * level, Math.sin(heading) * level, Math.sin(pitch)];
}

/** Right, up and forward. */
function axesOf(heading, pitch) {
  const right = direction(heading - Math.PI / 2, 0);
  return [right, direction(heading, pitch + Math.PI / 2), direction(heading, pitch)];
}

/** A matrix's row that measures from `origin` along `axis`, and then adds `offset`. */
const rowAlong = (axis, origin, offset = 0) => [...axis, offset - dot(axis, origin)];
