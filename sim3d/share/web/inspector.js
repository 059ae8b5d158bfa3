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

  /** `choose` is called with an id, or with null when the panel is closed. */
  constructor(choose) {
    this.#choose = choose;
    byId("close").addEventListener("click", () => choose(null));
  }

  /** Whether it lies across the foot of the picture, as it does on a phone. */
  get coversTheFoot() {
    const panel = this.#panel;
    return !panel.hidden && panel.offsetLeft === 0 && panel.offsetTop > 0;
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
    this.#panel.hidden = false;
    byId("name").textContent = title;
    byId("details").textContent = body ? detailsOf(body, story, time) : "Not on the street now";
    byId("reason").textContent =
      sentence(
        !story
          ? "agents find it with their rays"
          : (last?.reason ?? "its state has not changed yet in this recording"),
      ) + ".";
    for (const part of ["state", "waits", "chart-name", "chart"])
      byId(part).toggleAttribute("hidden", !story);
    byId("history-name").hidden = byId("history").hidden = !last;
    drawMarks(chain, title, lens);
    this.#ifChanged(
      "chart",
      [stories, id, story?.changes.length],
      () => story && this.#drawStory(story),
    );
    this.#ifChanged("waits", [stories, chain.map((each) => each.id).join()], () =>
      this.#drawChain(chain.slice(1), stories),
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

  #drawChain(others, stories) {
    const buttons = others.map(({ id }, index) => {
      const button = element("button", (index ? "› " : "") + stories.titleOf(id));
      button.addEventListener("click", () => this.#choose(id));
      return button;
    });
    byId("waits").replaceChildren(others.length ? "Waits for " : "Waits for nobody", ...buttons);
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
