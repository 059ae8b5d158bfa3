// Tells what the chosen agent is doing and why, from the changes of state that were recorded.

const HISTORY_SHOWN = 5,
  LONGEST_CHAIN = 6,
  SAME_TIME_S = 1e-4;

function clockText(seconds) {
  const tenths = Math.round(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

class Stories {
  #agents;
  #charts;

  constructor({ agents, charts }) {
    this.#agents = agents;
    this.#charts = new Map(charts);
  }

  titleOf(id) {
    return this.#agents[id]?.title ?? `Obstacle ${id}`;
  }

  /** Null for an obstacle. Its changes so far come latest first. */
  at(id, time) {
    const agent = this.#agents[id];
    if (!agent) return null;
    const all = agent.changes.map(([time, source, dest, reason]) => ({
      time,
      source,
      dest,
      reason,
    }));
    const changes = all.filter((each) => each.time <= time + SAME_TIME_S).reverse();
    const state = changes[0]?.dest ?? all[0]?.source ?? agent.first_state;
    return { state, changes, line: agent.line, chart: this.#charts.get(agent.chart) };
  }
}

/** It, whoever it waits for, whoever they wait for, and so on. A ring is followed once. */
function chainFrom(id, bodies) {
  const chain = [];
  for (let body = bodies.get(id); body && !chain.includes(body); body = bodies.get(body.waitsFor)) {
    if (chain.push(body) === LONGEST_CHAIN) break;
  }
  return chain;
}

class Inspector {
  #choose;
  #shown = new Map();
  #panel = byId("inspector");
  isFolded = false;

  /** `choose` is called with the id of someone who is waited for. */
  constructor(choose) {
    this.#choose = choose;
  }

  /** In pixels, from the middle of the picture to that of the part which the panel leaves free. */
  get toFreeMiddle() {
    const { left, width, height } = this.#panel.getBoundingClientRect();
    const isAcross = left === 0,
      away = this.#panel.classList.contains("flipped") ? 1 : -1;
    return isAcross ? [0, (away * height) / 2] : [(away * width) / 2, 0];
  }

  hide() {
    this.#panel.hidden = byId("tag").hidden = true;
    byId("arrows").replaceChildren();
  }

  show({ stories, moment, lens }, id, time, isFollowed) {
    const story = stories.at(id, time),
      chain = chainFrom(id, moment.bodies),
      [body] = chain;
    const title = stories.titleOf(id),
      last = story?.changes[0];
    this.#panel.hidden = this.isFolded;
    byId("name").textContent = title;
    byId("details").textContent = body
      ? detailsOf(body, story, time)
      : "Not on this page's streets now";
    byId("reason").textContent =
      sentence(
        !story
          ? "agents find it with their rays"
          : (last?.reason ?? "its state has not changed yet in this recording"),
      ) + ".";
    for (const part of ["state", "waits", "chart-name", "chart"])
      byId(part).toggleAttribute("hidden", !story || !body);
    byId("reason").hidden = !body;
    byId("history-name").hidden = byId("history").hidden = !last;
    drawMarks(chain, title, lens);
    this.#ifChanged(
      "chart",
      [stories, id, story?.changes.length],
      () => story && this.#drawStory(story),
    );
    const isHeld = body?.waitsFor >= 0;
    this.#ifChanged("waits", [stories, chain.map((each) => each.id).join(), isHeld], () =>
      this.#drawChain(chain.slice(1), stories, isHeld),
    );
    const pixel = isFollowed ? lens.middle : body && lens.pixelOf(body.top);
    this.#ifChanged("side", [stories, id, isFollowed], () => this.#keepOff(pixel));
  }

  /** It changes sides if it would cover whoever was chosen. */
  #keepOff(pixel) {
    this.#panel.classList.remove("flipped");
    const { left, top, bottom } = this.#panel.getBoundingClientRect();
    this.#panel.classList.toggle(
      "flipped",
      Boolean(pixel) && pixel[0] > left && pixel[1] > top && pixel[1] < bottom,
    );
  }

  /** A button that was replaced in every frame could not be clicked. */
  #ifChanged(part, key, draw) {
    if (!this.#shown.get(part)?.every((each, index) => each === key[index])) draw();
    this.#shown.set(part, key);
  }

  #drawStory({ state, changes, chart }) {
    byId("state").textContent = spoken(state);
    byId("state").style.background = chart.boxes.find(({ name }) => name === state).colour;
    byId("chart-name").textContent = `${chart.name} chart`;
    drawChart(byId("chart"), chart, state, changes[0]);
    byId("history").replaceChildren(
      ...changes
        .slice(0, HISTORY_SHOWN)
        .map(({ time, dest, reason }) =>
          element("li", clockText(time), element("b", spoken(dest)), reason),
        ),
    );
  }

  #drawChain(others, stories, isHeld) {
    const buttons = others.map(({ id }, index) => {
      const button = element("button", (index ? "› " : "") + stories.titleOf(id));
      button.addEventListener("click", () => this.#choose(id));
      return button;
    });
    const unseen = isHeld ? "someone outside this page" : "nobody";
    byId("waits").replaceChildren("Waits for ", ...(buttons.length ? buttons : [unseen]));
  }
}

function detailsOf({ kmh, passengers, place }, story, time) {
  const details = story ? [`${kmh} km/h`] : [];
  if (story?.line) details.push(`line ${story.line}`, `${passengers} on board`);
  if (story?.changes.length)
    details.push(`${Math.round(Math.abs(time - story.changes[0].time))} s in this state`);
  return [...details, `at ${place[0].toFixed(1)}, ${place[1].toFixed(1)} m`].join(" · ");
}

/** A tag over the first of the chain, and an arrow from each to the next. */
function drawMarks(chain, title, lens) {
  const pixels = chain
    .map(({ top }) => lens.pixelOf(top))
    .map((pixel) => (pixel && lens.holds(pixel) ? pixel : null));
  const tag = byId("tag");
  tag.hidden = !pixels[0];
  if (pixels[0]) {
    tag.textContent = title;
    Object.assign(tag.style, { left: `${pixels[0][0]}px`, top: `${pixels[0][1]}px` });
  }
  byId("arrows").replaceChildren(
    ...pixels.flatMap((to, index) => {
      const from = pixels[index - 1];
      if (!from || !to) return [];
      const over = plus(between(from, to, 0.5), [0, -0.3 * Math.hypot(...minus(to, from))]);
      return [shape("path", { d: `M${from}Q${over} ${to}${arrowhead(over, to, 11)}` })];
    }),
  );
}
