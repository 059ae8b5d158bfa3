// Draws one recording into its pane, as session/city.py draws the window.

const DISTRICT_RADIUS_M = 75,
  LONGEST_BODY_M = 20,
  LEAST_RAIN_BOX_M = 24;
const FOLLOWS_THE_CAMERA = ["sky", "rain"];
const CHOSEN = 0xffd166,
  RING_LIFT_M = 0.16;

class Scene {
  #graphics;
  #contents;
  #view;
  #shadows;
  #instances;
  #qualities;
  #roadQuality;

  constructor(graphics, contents, view) {
    this.#graphics = graphics;
    this.#contents = contents;
    this.#view = view;
    this.#shadows = new ShadowMap(graphics, unit(contents.air[0].to_sun));
    this.#instances = new Values(graphics.gl);
    this.#qualities = new Values(graphics.gl);
  }

  /** Unpacks whatever a moment needs, and gives the function that then draws it. */
  async prepare(moment, time, lens, chosen) {
    const air = this.#air(moment.wetness),
      hasSun = air.sunlight.some(Boolean);
    const features = [
      "DETAILED",
      "SOFT",
      ...(hasSun ? ["SHADOWS"] : []),
      ...(moment.wetness ? ["WET"] : []),
    ];
    const inRange = this.#view.scenery.filter(
      ({ district }) => !district || isInRange(district, lens),
    );
    const inView = inRange.filter(
      ({ shader, ball }) =>
        FOLLOWS_THE_CAMERA.includes(shader) || lens.sees(ball.slice(0, 3), ball[3]),
    );
    const draws = [
      ...this.#agents(moment, lens, chosen),
      ...inView.map((part) => [part, { values: part.variant === "WEAR" ? this.#qualities : null }]),
    ].filter(([{ only_with: feature }]) => !feature || features.includes(feature));
    draws.sort(([first], [second]) => first.order - second.order);
    if (this.#roadQuality !== moment.roadQuality) {
      this.#qualities.fill(
        (this.#roadQuality = moment.roadQuality).map((each) => [each]),
        4,
      );
    }
    await Promise.all([
      this.#graphics.load(draws.map(([part]) => part)),
      this.#shadows.follow(lens, inRange),
    ]);

    return (rectangle) => {
      const common = {
        ...air,
        ...this.#shadows.uniforms,
        ...this.#seen(moment.wetness, time, lens),
      };
      this.#graphics.clear(rectangle, air.haze);
      this.#shadows.bind();
      for (const [part, options] of draws) this.#graphics.draw(part, features, common, options);
    };
  }

  #air(wetness) {
    const [dry, wet] = this.#contents.air;
    const air = Object.fromEntries(
      Object.keys(dry).map((name) => [name, between(dry[name], wet[name], wetness)]),
    );
    return { ...air, to_sun: unit(air.to_sun) };
  }

  #seen(wetness, time, lens) {
    const side =
      LEAST_RAIN_BOX_M * 2 ** Math.max(0, Math.round(Math.log2(lens.height / LEAST_RAIN_BOX_M)));
    return {
      p3d_ModelViewProjectionMatrix: lens.matrix(),
      eye: lens.eye,
      visibility_m: lens.visibility - wetness * this.#contents.lost_in_rain_m,
      pixel_size: 1 / lens.focalPx,
      wet: wetness,
      clock_s: time % 1000,
      rain_box: [...plus(lens.eye, lens.forward, 0.58 * side), side],
    };
  }

  /** All the instances go into one texture, each model's together. */
  #agents(moment, lens, chosen) {
    const all = [],
      draws = [];
    const add = (parts, copies) => {
      const options = { first: all.length, count: copies.length, values: this.#instances };
      if (copies.length) draws.push(...parts.map((part) => [part, options]));
      for (const copy of copies) all.push(copy);
    };
    for (const [number, copies] of moment.copies) {
      const model = this.#view.models[number - 1],
        near = [],
        far = [];
      for (const copy of copies) {
        if (!lens.sees([copy[0], copy[1], copy[2]], LONGEST_BODY_M)) continue;
        (distance(copy, lens.eye) < model.far_m ? near : far).push(copy);
      }
      add(model.near, near);
      add(model.far, far);
    }
    if (chosen) add(this.#view.ring, [ringRound(chosen)]);
    this.#instances.fill(all, INSTANCE_FLOATS);
    return draws;
  }
}

function isInRange({ middle, beyond_m: beyond, range_m: range }, lens) {
  const gap = distance(middle, lens.eye) - DISTRICT_RADIUS_M;
  return beyond <= gap && gap < Math.min(range, lens.visibility);
}

function ringRound({ place, size, heading }) {
  const ring = new Float32Array(INSTANCE_FLOATS);
  ring.set(plus(place, [0, 0, RING_LIFT_M]), PLACE);
  ring.set([0.7 * size[0] + 0.45, 0.7 * size[1] + 0.45, 1], SCALE);
  ring.set(direction(heading, 0).slice(0, 2), FACING);
  [ring[OPACITY], ring[COLOURS]] = [1, CHOSEN];
  return ring;
}
