// The shadows of everything that stands still, as world/shadows.py draws them.

const MAP_PX = 2048,
  RIM_PX = 3;
const CASTING = { shader: "depth", variant: "PLAIN", writes_depth: true, blend: "none" };

/** The map is drawn again only when the camera has gone far. */
class ShadowMap {
  #graphics;
  #toSun;
  #texture;
  #buffer;
  #covered = null;

  constructor(graphics, toSun) {
    const { gl } = (this.#graphics = graphics);
    this.#toSun = toSun;
    this.#texture = gl.createTexture();
    this.bind();
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, MAP_PX, MAP_PX);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
    this.#buffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#buffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, this.#texture, 0);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  }

  bind() {
    const { gl } = this.#graphics;
    gl.activeTexture(gl.TEXTURE0 + SHADOW_UNIT);
    gl.bindTexture(gl.TEXTURE_2D, this.#texture);
  }

  /** Covers the nearer ground that is in view, with the shadows of some of the parts. */
  async follow(lens, parts) {
    const reach = 85 + 1.3 * lens.height,
      old = this.#covered;
    const middle = [...plus(lens.eye, lens.forward, 0.85 * reach).slice(0, 2), 0];
    if (
      old &&
      distance(middle, old.middle) < 0.35 * old.reach &&
      Math.abs(Math.log(reach / old.reach)) < 0.25
    )
      return;
    const casters = parts.filter(
      ({ ball, casts_shadow: casts }) => casts && distance(ball, middle) < ball[3] + 1.6 * reach,
    );
    await this.#graphics.load(casters);
    this.#covered = { middle, reach };
    this.#draw(casters);
  }

  get uniforms() {
    const toTexture = this.#rows(0.5, 0.5),
      upright = Math.max(1, 0.6 / this.#toSun[2]);
    return {
      shadow_map: SHADOW_UNIT,
      to_shadow_map: toTexture,
      shadow_texel_m: ((2 * this.#covered.reach) / MAP_PX) * upright,
    };
  }

  #rows(scale, offset) {
    const { middle, reach } = this.#covered,
      [x, y, z] = this.#toSun;
    const halves = [reach, reach * Math.min(1, z + 0.25), 2 * reach];
    const axes = axesOf(Math.atan2(-y, -x), -Math.asin(z));
    return [
      ...axes.flatMap((axis, index) =>
        rowAlong(scaled(axis, scale / halves[index]), middle, offset),
      ),
      0,
      0,
      0,
      1,
    ];
  }

  #draw(casters) {
    const { gl } = this.#graphics,
      common = { p3d_ModelViewProjectionMatrix: this.#rows(1, 0) };
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#buffer);
    this.#graphics.clear([0, 0, MAP_PX, MAP_PX]);
    gl.scissor(RIM_PX, RIM_PX, MAP_PX - 2 * RIM_PX, MAP_PX - 2 * RIM_PX); // so that beyond it the sun shines
    for (const part of casters) this.#graphics.draw({ ...part, ...CASTING }, [], common);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  }
}
