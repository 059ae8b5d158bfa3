// Shares the canvas out among the panes, and chooses how many pixels it has.

const MOST_PIXELS_PER_PX = 2,
  LEAST_SHARPNESS = 0.4;
const SLOW_FRAME_S = 1 / 24,
  SLOW_FRAMES = 4;
const BEST_PANE_SHAPE = 1.3;

class Screen {
  #canvas;
  #frames;
  #sharpness = 1;
  #slowFrames = 0;

  /** A lone pane needs no name. */
  constructor(canvas, names) {
    this.#canvas = canvas;
    this.#frames = names.length > 1 ? names.map((name) => element("div", element("h2", name))) : [];
    for (const frame of this.#frames) frame.firstChild.className = "panel";
    byId("panes").append(...this.#frames);
    document.querySelector("header").hidden = names.length > 1;
  }

  /** In as many columns as give them the best shape. */
  boxes() {
    const { clientWidth, clientHeight } = this.#canvas,
      count = this.#frames.length || 1;
    const grids = [1, 2, 3, 4]
      .filter((columns) => count % columns === 0)
      .map((columns) => ({
        columns,
        width: Math.max(clientWidth, 1) / columns,
        height: (Math.max(clientHeight, 1) * columns) / count,
      }));
    const misfit = ({ width, height }) => Math.abs(Math.log(width / height / BEST_PANE_SHAPE));
    const [{ columns, width, height }] = grids.sort(
      (first, second) => misfit(first) - misfit(second),
    );
    return Array.from({ length: count }, (_, index) => {
      const box = {
        left: (index % columns) * width,
        top: Math.floor(index / columns) * height,
        width,
        height,
      };
      for (const side in box) this.#frames[index]?.style.setProperty(side, `${box[side]}px`);
      return box;
    });
  }

  /** A device that cannot keep up gets fewer pixels, for as long as things move. */
  noteFrame(seconds) {
    this.#slowFrames = seconds > SLOW_FRAME_S ? this.#slowFrames + 1 : 0;
    if (this.#slowFrames < SLOW_FRAMES) return;
    this.#slowFrames = 0;
    this.#sharpness = Math.max(this.#sharpness * 0.8, LEAST_SHARPNESS);
  }

  /** Sizes the canvas, and gives each box in its pixels, from the bottom left. */
  rectangles(boxes, isMoving) {
    const canvas = this.#canvas;
    const scale = Math.min(devicePixelRatio, MOST_PIXELS_PER_PX) * (isMoving ? this.#sharpness : 1);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((px) =>
      Math.max(Math.round(px * scale), 1),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    return boxes.map((box) => [
      Math.round(box.left * scale),
      height - Math.round((box.top + box.height) * scale),
      Math.ceil(box.width * scale),
      Math.ceil(box.height * scale),
    ]);
  }
}
