// Puts it all together: a pane for each recording, under one clock and one camera.

const LONGEST_FRAME_S = 0.5; // after a longer wait, as in a hidden tab, it goes on from where it was
const MOST_TO_STEP_THROUGH = 40;

class Replay {
  #panes;
  #screen;
  #camera;
  #gestures;
  #player;
  #inspector;
  #chosen = null; // {pane, id}
  #isStale = false;
  #isDrawing = false;
  #drawnAtMs = null;

  static async open(canvas, gl, contents) {
    const graphics = new Graphics(gl, contents);
    const panes = await Promise.all(
      contents.views.map(async (view) => ({
        tape: new Tape(contents, view),
        scene: new Scene(graphics, contents, view),
        stories: new Stories(await jsonOf(view.stories)),
        skyline: new Skyline(await jsonOf(view.skyline)),
      })),
    );
    const replay = new Replay(canvas, contents, panes);
    await replay.#draw(0);
    replay.#listen(canvas);
    return replay;
  }

  constructor(canvas, contents, panes) {
    const refresh = () => this.#refresh();
    this.#panes = panes;
    this.#screen = new Screen(
      canvas,
      contents.views.map(({ name }) => name),
    );
    this.#camera = new Camera(contents.camera);
    this.#gestures = new Gestures(canvas, this.#camera, {
      onTap: (...tap) => this.#tap(...tap),
      onMove: refresh,
    });
    this.#player = new Player(
      contents,
      contents.views[0].step,
      (time) => panes[0].tape.snapped(time),
      refresh,
    );
    this.#inspector = new Inspector((id) => this.#choose(this.#chosen.pane, id));
    byId("credit").textContent = [...new Set(contents.views.map(({ credit }) => credit))]
      .join(" ")
      .trim();
  }

  play() {
    this.#player.play(true);
  }

  #listen(canvas) {
    const click = (target, act) =>
      target.addEventListener("click", () => {
        act();
        this.#refresh();
      });
    for (const button of byId("cameras").children)
      click(button, () => this.#useCamera(button.value));
    click(byId("close"), () => this.#close());
    click(byId("home"), () => this.#camera.reset());
    click(byId("ask"), () => byId("help").showModal());
    click(byId("enlarge"), () =>
      document.fullscreenElement
        ? document.exitFullscreen()
        : document.documentElement.requestFullscreen(),
    );
    byId("enlarge").hidden = !document.fullscreenEnabled;
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("resize", () => this.#refresh());
    // Or else Space would press the button that was last clicked, and not pause.
    addEventListener(
      "click",
      (event) =>
        event.detail && event.target.closest("button") && canvas.focus({ preventScroll: true }),
    );
  }

  #press(event) {
    const player = this.#player;
    const act = {
      " ": () => player.play(!player.isPlaying),
      arrowleft: () => player.skip(-1),
      arrowright: () => player.skip(1),
      "-": () => player.changeSpeed(-1),
      "+": () => player.changeSpeed(1),
      "=": () => player.changeSpeed(1),
      1: () => this.#useCamera("orbit"),
      2: () => this.#useCamera("fly"),
      3: () => this.#useCamera("follow"),
      n: () => this.#chooseNext(),
      escape: () => this.#close(),
      h: () => byId("help").showModal(),
    }[event.key.toLowerCase()];
    const isForAButton = event.key === " " && event.target.matches("button");
    if (!act || isShortcut(event) || isForAButton || byId("help").open) return;
    event.preventDefault();
    act();
    this.#refresh();
  }

  #tap(pixel, pointerType) {
    const pane = this.#panes.find(({ lens }) => lens?.holds(pixel));
    const body =
      pane && bodyAt(pixel, pane.lens, pane.moment.bodies, pane.skyline, SLACK_PX[pointerType]);
    if (body || this.#camera.mode !== "follow") this.#choose(pane, body?.id ?? null);
  }

  /** Whoever is followed stays chosen, so the picture can be had without the panel. */
  #close() {
    if (this.#camera.mode === "follow" && !this.#inspector.isFolded)
      this.#inspector.isFolded = true;
    else this.#choose(null, null);
  }

  #choose(pane, id) {
    this.#inspector.isFolded = false;
    this.#chosen = id === null ? null : { pane, id };
    if (this.#chosen) byId("hint").hidden = true;
    if (this.#camera.mode === "follow" && this.#body) this.#camera.follow(this.#body);
    this.#refresh();
  }

  /** The chosen one, if it is on the street. */
  get #body() {
    return this.#chosen?.pane.moment.bodies.get(this.#chosen.id);
  }

  #inView() {
    const pane = this.#chosen?.pane ?? this.#panes[0];
    return [pane, bodiesInView(pane.lens, pane.moment.bodies, pane.skyline, MOST_TO_STEP_THROUGH)];
  }

  #chooseNext() {
    const [pane, bodies] = this.#inView(),
      ids = bodies.map(({ id }) => id);
    this.#choose(pane, ids[(ids.indexOf(this.#chosen?.id) + 1) % ids.length] ?? null);
  }

  /** With nobody chosen, it follows someone near the middle, and preferably a vehicle on the move. */
  #useCamera(mode) {
    if (mode !== "follow") return this.#camera.use(mode);
    if (!this.#body) {
      const [pane, bodies] = this.#inView(),
        anyone = [...bodies, ...pane.moment.bodies.values()];
      this.#choose(pane, (bodies.find(({ kmh }) => kmh > 10) ?? anyone[0])?.id ?? null);
    }
    if (this.#body) this.#camera.follow(this.#body);
  }

  /** Frames are drawn only while something changes. */
  #refresh() {
    this.#isStale = true;
    document.body.setAttribute("aria-busy", !this.#player.isPlaying);
    if (this.#isDrawing) return;
    this.#isDrawing = true;
    requestAnimationFrame((nowMs) => this.#frame(nowMs).catch(reportFailure));
  }

  async #frame(nowMs) {
    const seconds =
      this.#drawnAtMs === null
        ? 1 / 60
        : Math.min((nowMs - this.#drawnAtMs) / 1000, LONGEST_FRAME_S);
    this.#isStale = false;
    this.#screen.noteFrame(seconds);
    this.#player.advance(seconds);
    const isMoving = await this.#draw(seconds);
    this.#isDrawing = false;
    this.#drawnAtMs = isMoving || this.#isStale ? nowMs : null;
    if (isMoving || this.#isStale) this.#refresh();
    else document.body.setAttribute("aria-busy", false);
  }

  /** True if it will look different in the next frame. */
  async #draw(seconds) {
    const { time } = this.#player,
      panes = this.#panes,
      camera = this.#camera;
    const moments = await Promise.all(panes.map(({ tape }) => tape.at(time)));
    panes.forEach((pane, index) => (pane.moment = moments[index]));
    if (camera.mode === "follow" && !this.#chosen) camera.use("orbit");
    const isSteered = this.#gestures.steer(seconds);
    const follows = camera.mode === "follow";
    const isTracking = follows && camera.track(this.#body, this.#chosen.pane.skyline, seconds);
    const makesRoom = follows && panes.length === 1;
    const isShifting = camera.shiftTo(makesRoom ? this.#inspector.toFreeMiddle : [0, 0], seconds);
    const isMoving = this.#player.isPlaying || isSteered || isTracking || isShifting;

    const boxes = this.#screen.boxes();
    const painters = await Promise.all(
      panes.map((pane, index) => {
        pane.lens = camera.lens(boxes[index]);
        return pane.scene.prepare(
          pane.moment,
          time,
          pane.lens,
          pane === this.#chosen?.pane && this.#body,
        );
      }),
    );
    this.#screen
      .rectangles(boxes, isMoving)
      .forEach((rectangle, index) => painters[index](rectangle));

    if (this.#chosen) this.#inspector.show(this.#chosen.pane, this.#chosen.id, time, follows);
    else this.#inspector.hide();
    for (const button of byId("cameras").children)
      button.setAttribute("aria-pressed", button.value === camera.mode);
    return isMoving;
  }
}
