// Draws a chart that stories.py has laid out. Names only ever become text.

const byId = (id) => document.getElementById(id);
const spoken = (name) => name.replaceAll("_", " ");
const sentence = (words) => words.charAt(0).toUpperCase() + words.slice(1);
const LETTER_PX = 6.4;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS(byId("chart").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** The live state is lit, the ways out of it are white, and the last transition is gold. */
function drawChart(svg, chart, state, last) {
  const live = chart.boxes.find(({ name }) => name === state);
  const waysOut = chart.ways.filter(({ source, when }) => source === state && when.length);
  const taken = chart.ways.filter(
    ({ source, dest }) => source === last?.source && dest === last?.dest,
  );
  const groups = chart.boxes.filter(({ colour }) => !colour),
    states = chart.boxes.filter(({ colour }) => colour);
  svg.setAttribute("viewBox", `0 0 ${chart.size.join(" ")}`);
  svg.replaceChildren(
    ...groups.map((group) => groupShape(group, live.groups.includes(group.name))),
    ...chart.links.map((wire) => wireShape(wire, "")),
    ...waysOut.map(({ wire }) => wireShape(wire, "next")),
    ...taken.map(({ wire }) => wireShape(wire, "last")),
    ...states.map((each) =>
      stateShape(
        each,
        each === live,
        waysOut.find(({ dest }) => dest === each.name),
      ),
    ),
  );
}

function boxShape([x, y, east, south]) {
  return shape("rect", { x, y, width: east - x, height: south - y, rx: 5 });
}

/** One that is too long is squeezed. */
function labelShape(words, x, y, roomPx) {
  const fit =
    words.length * LETTER_PX > roomPx
      ? { textLength: roomPx, lengthAdjust: "spacingAndGlyphs" }
      : {};
  return shape("text", { x, y, ...fit }, words);
}

function groupShape({ name, box }, isLive) {
  const label = labelShape(spoken(name), box[0] + 5, box[1] + 11, box[2] - box[0] - 10);
  return shape("g", { class: isLive ? "group live" : "group" }, boxShape(box), label);
}

function stateShape({ name, box, colour }, isLive, wayThere) {
  const [west, north, east, south] = box;
  return shape(
    "g",
    { class: `state ${isLive ? "live" : wayThere ? "next" : ""}`, style: `--colour: ${colour}` },
    ...(wayThere ? [shape("title", {}, wayThere.when.join("\n"))] : []),
    boxShape(box),
    labelShape(spoken(name), (west + east) / 2, (north + south) / 2, east - west - 6),
  );
}

/** Its two barbs and its tip, for a line that ends at `tip`. */
function arrowhead(before, tip, sizePx) {
  const angle = Math.atan2(before[1] - tip[1], before[0] - tip[0]);
  const barb = (by) => [
    tip[0] + sizePx * Math.cos(angle + by),
    tip[1] + sizePx * Math.sin(angle + by),
  ];
  return `M${barb(-0.55)}L${tip}L${barb(0.55)}`;
}

function wireShape(wire, kind) {
  const head = arrowhead(wire.at(-2), wire.at(-1), kind === "last" ? 7 : 5.5);
  return shape(
    "g",
    { class: `wire ${kind}` },
    shape("path", { d: `M${wire.join("L")}` }),
    shape("path", { d: head }),
  );
}
