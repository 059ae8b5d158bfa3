// The one camera, and how it sees through each pane.

const STEEPEST = 1.53,
  LOWEST_M = 1,
  RANGES_M = [4, 6000];
const GLIDE_S = 0.25,
  STEADYING_S = 0.7;
const FOLLOW_PITCH = -0.4,
  LIFT_STEP = 0.12;
const NARROWEST = 1.2; // an upright phone takes in as much to each side as a picture of this shape

/** It looks at a target from some way off. In flight, it turns about itself instead. */
class Camera {
  #first;
  #glide;
  #turn;
  #lift;
  #shift = [0, 0];

  constructor(first) {
    this.#first = first;
    this.reset();
  }

  reset() {
    const { eye, heading, pitch } = this.#first,
      forward = direction(heading, pitch);
    Object.assign(this, {
      mode: "orbit",
      heading,
      pitch,
      range: eye[2] / Math.max(-forward[2], 0.2),
    });
    this.target = plus(eye, forward, this.range);
    this.#lift = 0;
  }

  get eye() {
    const eye = plus(this.target, direction(this.heading, this.pitch - this.#lift), -this.range);
    return [eye[0], eye[1], Math.max(eye[2], this.#first.floor_m + LOWEST_M)];
  }

  lens(box) {
    return new Lens(
      this.eye,
      this.heading,
      this.pitch - this.#lift,
      this.#first.focal_length,
      box,
      this.#shift,
    );
  }

  /** Eases the middle of the picture aside by so many pixels. True until it is there. */
  shiftTo(wanted, seconds) {
    const isFar = Math.hypot(...minus(wanted, this.#shift)) > 0.5;
    this.#shift = isFar ? between(this.#shift, wanted, 1 - Math.exp(-seconds / GLIDE_S)) : wanted;
    return isFar;
  }

  /** "orbit" or "fly", from where it is now. */
  use(mode) {
    const eye = this.eye;
    this.pitch -= this.#lift;
    this.#lift = 0;
    this.mode = mode;
    if (mode === "orbit") this.pitch = Math.min(this.pitch, -0.05);
    const forward = direction(this.heading, this.pitch);
    this.range = clamp(eye[2] / Math.max(-forward[2], 0.1), ...RANGES_M);
    this.target = plus(eye, forward, this.range);
  }

  follow(body) {
    this.mode = "follow";
    this.#turn = 0;
    this.#glide = { offset: minus(this.target, body.top), range: 11 + 1.8 * body.size[0], left: 1 };
  }

  /** Keeps with a body, and climbs while a building would hide it. True until it has settled. */
  track(body, skyline, seconds) {
    if (!body) return false; // it waits, for they may get off a bus or be scrubbed back to
    const glide = this.#glide,
      share = 1 - Math.exp(-seconds / GLIDE_S),
      before = this.eye;
    if (glide.left > 0.002) {
      this.range += (glide.range - this.range) * share;
      this.pitch += (FOLLOW_PITCH - this.pitch) * share;
    }
    glide.left *= 1 - share;
    this.target = plus(body.top, glide.offset, glide.left);
    const lag = turnBetween(this.heading, body.heading + this.#turn);
    this.heading += lag * (1 - Math.exp(-seconds / STEADYING_S));
    let lift = 0;
    const lifted = () => plus(this.target, direction(this.heading, this.pitch - lift), -this.range);
    while (this.pitch - lift - LIFT_STEP > -STEEPEST && skyline.hides(body.top, lifted()))
      lift += LIFT_STEP;
    this.#lift += (lift - this.#lift) * share;
    return glide.left > 0.002 || Math.abs(lag) > 0.005 || distance(before, this.eye) > 0.005;
  }

  /** By radians. */
  turn(left, up) {
    const eye = this.eye,
      flies = this.mode === "fly";
    this.heading += left;
    this.#turn += left;
    this.pitch = clamp(this.pitch + up, -STEEPEST, flies ? STEEPEST : -0.05);
    if (flies) this.target = plus(eye, direction(this.heading, this.pitch), this.range);
  }

  /** Level with the ground, by shares of how far off it looks. */
  move(ahead, right) {
    if (this.mode === "follow") this.use("orbit");
    const step = plus(
      scaled(direction(this.heading, 0), ahead),
      direction(this.heading - Math.PI / 2, 0),
      right,
    );
    this.target = plus(this.target, step, this.#stride);
  }

  /** In flight, straight up; otherwise, away from the target. */
  rise(share) {
    if (this.mode === "fly") this.#fly([0, 0, share]);
    else this.zoom(-1.5 * share);
  }

  /** An amount of 1 comes e times nearer. */
  zoom(amount) {
    if (this.mode === "fly") this.#fly(scaled(direction(this.heading, this.pitch), amount));
    else this.range = clamp(this.range * Math.exp(-amount), ...RANGES_M);
  }

  get #stride() {
    return this.mode === "fly" ? 14 + 1.2 * Math.max(this.eye[2], 0) : Math.max(this.range, 14);
  }

  #fly(way) {
    const eye = plus(this.eye, way, this.#stride);
    eye[2] = clamp(eye[2], this.#first.floor_m + LOWEST_M, RANGES_M[1]);
    this.target = plus(eye, direction(this.heading, this.pitch), this.range);
  }
}

/** As render/viewpoint.py. `box` is a pane of the canvas, in CSS pixels from its top left. */
class Lens {
  constructor(eye, heading, pitch, focalLength, box, shift) {
    Object.assign(this, { eye, box, shift, height: Math.max(eye[2], LOWEST_M) });
    [this.right, this.up, this.forward] = axesOf(heading, pitch);
    this.focalPx = focalLength * Math.min(box.height, NARROWEST * box.width);
    this.middle = plus([box.left + box.width / 2, box.top + box.height / 2], shift);
    this.visibility = 1000 + 9 * this.height;
  }

  /** Row after row. The near plane moves out with height, which keeps far details from flickering. */
  matrix() {
    const { eye, box, forward } = this,
      near = Math.max(0.25, (eye[2] - 20) / 10),
      far = this.visibility;
    const across = (axis, shiftPx, sidePx) =>
      rowAlong(scaled(plus(scaled(axis, this.focalPx), forward, shiftPx), 2 / sidePx), eye);
    return [
      ...across(this.right, this.shift[0], box.width),
      ...across(this.up, -this.shift[1], box.height),
      ...rowAlong(
        scaled(forward, (far + near) / (far - near)),
        eye,
        (-2 * far * near) / (far - near),
      ),
      ...rowAlong(forward, eye),
    ];
  }

  /** Whether any of a ball could be in the picture. */
  sees(middle, radius) {
    const from = minus(middle, this.eye),
      depth = dot(from, this.forward);
    const within = (axis, shiftPx, sidePx) => {
      const slope = (sidePx / 2 + Math.abs(shiftPx)) / this.focalPx;
      return Math.abs(dot(from, axis)) < depth * slope + radius * Math.hypot(1, slope);
    };
    return (
      within(this.right, this.shift[0], this.box.width) &&
      within(this.up, this.shift[1], this.box.height)
    );
  }

  /** Null behind the camera. */
  pixelOf(point) {
    const from = minus(point, this.eye),
      depth = dot(from, this.forward);
    if (depth < 0.1) return null;
    return plus(this.middle, [dot(from, this.right), -dot(from, this.up)], this.focalPx / depth);
  }

  holds([x, y]) {
    const { left, top, width, height } = this.box;
    return x >= left && x < left + width && y >= top && y < top + height;
  }

  rayThrough([x, y]) {
    const across = plus(scaled(this.right, x - this.middle[0]), this.up, this.middle[1] - y);
    return unit(plus(across, this.forward, this.focalPx));
  }
}
