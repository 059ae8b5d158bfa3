// Moves the camera by mouse, fingers and held keys.

const TAP_PX = 7;
const TURN_PER_PX = 0.005,
  LOOK_PER_PX = 0.0022,
  ZOOM_PER_WHEEL_PX = 0.0015,
  WHEEL_LINE_PX = 33;
// By the key's place, so that they lie together on any keyboard. Each is called with seconds held.
const HELD_KEYS = {
  KeyW: (camera, s) => camera.move(0.7 * s, 0),
  KeyS: (camera, s) => camera.move(-0.7 * s, 0),
  KeyA: (camera, s) => camera.move(0, -0.7 * s),
  KeyD: (camera, s) => camera.move(0, 0.7 * s),
  KeyQ: (camera, s) => camera.rise(-0.6 * s),
  KeyE: (camera, s) => camera.rise(0.6 * s),
  KeyJ: (camera, s) => camera.turn(1.2 * s, 0),
  KeyL: (camera, s) => camera.turn(-1.2 * s, 0),
  KeyI: (camera, s) => camera.turn(0, 0.8 * s),
  KeyK: (camera, s) => camera.turn(0, -0.8 * s),
};

const isShortcut = (event) => event.ctrlKey || event.metaKey || event.altKey;

class Gestures {
  #canvas;
  #camera;
  #pointers = new Map();
  #held = new Set();
  #travelPx = 0;

  /** `onTap` is given the pixel and the kind of pointer; `onMove` nothing. */
  constructor(canvas, camera, { onTap, onMove }) {
    this.#canvas = canvas;
    this.#camera = camera;
    const listen = (target, type, handle) =>
      target.addEventListener(
        type,
        (event) => {
          if (handle(event)) onMove();
        },
        { passive: false },
      );
    listen(canvas, "pointerdown", (event) => this.#press(event));
    listen(canvas, "pointermove", (event) => this.#drag(event));
    listen(canvas, "pointercancel", (event) => this.#pointers.delete(event.pointerId));
    listen(canvas, "pointerup", (event) => this.#pointers.delete(event.pointerId));
    // Not on pointerup: the click that follows a touch would land on the panel that it has opened.
    listen(canvas, "click", (event) => {
      if (this.#travelPx < TAP_PX) onTap([event.offsetX, event.offsetY], this.pointerType);
    });
    listen(canvas, "contextmenu", (event) => event.preventDefault());
    listen(canvas, "wheel", (event) => this.#wheel(event));
    listen(
      window,
      "keydown",
      (event) => event.code in HELD_KEYS && !isShortcut(event) && this.#held.add(event.code),
    );
    listen(window, "keyup", (event) => this.#held.delete(event.code));
    listen(window, "blur", () => this.#held.clear());
  }

  /** True while any key is held. */
  steer(seconds) {
    for (const code of this.#held) HELD_KEYS[code](this.#camera, seconds);
    return this.#held.size > 0;
  }

  #press(event) {
    this.#canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, [event.clientX, event.clientY, 0]);
    this.#travelPx = this.#pointers.size > 1 ? Infinity : 0;
    this.pointerType = event.pointerType === "mouse" ? "mouse" : "touch";
  }

  #drag(event) {
    const before = this.#pointers.get(event.pointerId),
      now = [event.clientX, event.clientY, 0];
    if (!before) return false;
    this.#pointers.set(event.pointerId, now);
    const [right, down] = minus(now, before),
      camera = this.#camera;
    if ((this.#travelPx += distance(now, before)) < TAP_PX) return false;
    const other = [...this.#pointers.values()].find((each) => each !== now);
    if (other) {
      camera.zoom(Math.log((distance(now, other) + 1) / (distance(before, other) + 1)));
      if (camera.mode !== "follow") this.#slide(right / 2, down / 2); // a pinch always slides a little
    } else if (event.buttons > 1 || event.shiftKey) {
      this.#slide(right, down);
    } else {
      const perPx = camera.mode === "fly" ? LOOK_PER_PX : TURN_PER_PX;
      camera.turn(-right * perPx, -down * perPx);
    }
    return true;
  }

  /** The ground goes with the pointer. */
  #slide(right, down) {
    const { focalPx } = this.#camera.lens(this.#canvas.getBoundingClientRect());
    this.#camera.move(
      down / focalPx / Math.max(Math.sin(-this.#camera.pitch), 0.4),
      -right / focalPx,
    );
  }

  #wheel(event) {
    event.preventDefault();
    const px = event.deltaY * (event.deltaMode ? WHEEL_LINE_PX : 1) * (event.ctrlKey ? 6 : 1); // a touchpad's pinch
    this.#camera.zoom(clamp(-px * ZOOM_PER_WHEEL_PX, -0.6, 0.6));
    return true;
  }
}
