// Who is under the pointer, and whom a building hides.

const SLACK_PX = { mouse: 9, touch: 22 };

class Skyline {
  #buildings;

  /** Each is its height, and the corners of its outline. */
  constructor(buildings) {
    this.#buildings = buildings;
  }

  /** Whether the line of sight from a point meets a wall below its top. */
  hides([x, y, z], eye) {
    const [dx, dy, dz] = minus(eye, [x, y, z]);
    return this.#buildings.some(([height, corners]) =>
      corners.some(([ax, ay], index) => {
        const [bx, by] = corners.at(index - 1),
          across = dx * (by - ay) - dy * (bx - ax);
        const onSight = ((ax - x) * (by - ay) - (ay - y) * (bx - ax)) / across;
        const onWall = ((ax - x) * dy - (ay - y) * dx) / across;
        return (
          onSight > 0 && onSight < 1 && onWall >= 0 && onWall <= 1 && z + onSight * dz < height
        );
      }),
    );
  }
}

/** The nearest body that the pixel's ray hits; or else the one that it misses by least. */
function bodyAt(pixel, lens, bodies, skyline, slackPx) {
  const ray = lens.rayThrough(pixel);
  for (const slack of [0, slackPx / 3, (slackPx * 2) / 3, slackPx]) {
    const hits = [...bodies.values()]
      .map((body) => ({ body, range: rangeTo(body, lens.eye, ray, slack / lens.focalPx) }))
      .filter(({ range }) => range < Infinity)
      .sort((first, second) => first.range - second.range);
    const seen = hits.find(({ body }) => !skyline.hides(body.top, lens.eye));
    if (seen) return seen.body;
  }
  return null;
}

/** How far along the ray it enters the body's box, grown by so many radians. */
function rangeTo({ place, size, heading }, eye, ray, slack) {
  const from = minus(eye, plus(place, [0, 0, size[2] / 2])),
    grown = slack * Math.hypot(...from);
  let [enters, leaves] = [0, Infinity];
  [direction(heading, 0), direction(heading + Math.PI / 2, 0), [0, 0, 1]].forEach((axis, index) => {
    const half = size[index] / 2 + grown,
      way = dot(ray, axis) || 1e-12;
    const faces = [-half, half].map((face) => (face - dot(from, axis)) / way);
    [enters, leaves] = [Math.max(enters, Math.min(...faces)), Math.min(leaves, Math.max(...faces))];
  });
  return enters > 0 && enters < leaves ? enters : Infinity;
}

/** Those that can be seen, the nearest to the middle of the picture first. */
function bodiesInView(lens, bodies, skyline, most) {
  const offCentre = (body) => -dot(unit(minus(body.top, lens.eye)), lens.forward);
  const inView = [...bodies.values()].filter((body) => lens.sees(body.top, 0));
  inView.sort((first, second) => offCentre(first) - offCentre(second));
  return inView.slice(0, most).filter((body) => !skyline.hides(body.top, lens.eye));
}
