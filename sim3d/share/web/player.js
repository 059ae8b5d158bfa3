// The one clock, and its controls.

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16],
  SKIP_S = 5;

class Player {
  #start;
  #end;
  #skipSeconds;
  #isHeld = false;
  #snapped;
  #onChange;

  /** While it stands, it stands on a sample, so what is shown is just what was recorded. */
  constructor({ start, end }, step, snapped, onChange) {
    [this.#start, this.#end, this.#snapped, this.#onChange] = [start, end, snapped, onChange];
    Object.assign(this, { time: start, isPlaying: false });
    this.#skipSeconds = Math.max(SKIP_S, step);
    const scrubber = Object.assign(byId("scrubber"), { min: start, max: end, step: "any" });
    scrubber.addEventListener("pointerdown", () => (this.#isHeld = true));
    for (const type of ["pointerup", "pointercancel"])
      addEventListener(type, () => (this.#isHeld = false));
    scrubber.addEventListener("input", () => this.seek(scrubber.valueAsNumber));
    byId("speed").append(
      ...SPEEDS.map((speed) => new Option(`${speed}×`, speed, speed === 1, speed === 1)),
    );
    byId("play").addEventListener("click", () => this.play(!this.isPlaying));
    this.#show();
  }

  play(isPlaying) {
    this.isPlaying = isPlaying;
    this.seek(isPlaying && this.time >= this.#end ? this.#start : this.time);
  }

  seek(time) {
    this.time = this.#snapped(clamp(time, this.#start, this.#end));
    this.#show();
    this.#onChange();
  }

  skip(way) {
    this.seek(this.time + way * this.#skipSeconds);
  }

  changeSpeed(notches) {
    byId("speed").selectedIndex = clamp(
      byId("speed").selectedIndex + notches,
      0,
      SPEEDS.length - 1,
    );
  }

  advance(seconds) {
    if (!this.isPlaying || this.#isHeld) return;
    this.time = Math.min(this.time + seconds * Number(byId("speed").value), this.#end);
    this.isPlaying = this.time < this.#end;
    this.#show();
  }

  #show() {
    byId("scrubber").value = this.time;
    byId("scrubber").setAttribute(
      "aria-valuetext",
      (byId("clock").textContent = clockText(this.time)),
    );
    byId("play").setAttribute("aria-label", this.isPlaying ? "Pause" : "Play");
  }
}
