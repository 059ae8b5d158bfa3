// Plays what tape.py sampled. Between two samples it only blends; it decides nothing.

const BODIES = 0;
const [MODEL, WHOSE, SAMPLE, FIRST_FIELD] = [0, 1, 2, 3];
// Where each field of an instance begins, as in render/instances.py.
const [PLACE, OPACITY, SCALE, FACING, LAMPS, COLOURS, INSTANCE_FLOATS] = [0, 3, 4, 8, 10, 16, 20];
const ROW_FLOATS = FIRST_FIELD + INSTANCE_FLOATS;
const LONGEST_STEP_M = 25;

class Tape {
  #contents;
  #view;
  #reels = new Map();

  constructor(contents, view) {
    this.#contents = contents;
    this.#view = view;
  }

  /** The time of the sample that is nearest. */
  snapped(time) {
    const { start, end } = this.#contents;
    return time > end - 1e-6 ? end : this.#timeOf(Math.round((time - start) / this.#view.step));
  }

  /** {copies: the instances of each model, bodies: by id, wetness, roadQuality} */
  async at(time) {
    const { start, samples_in_a_reel: inAReel } = this.#contents,
      { step, reels } = this.#view;
    const last = (reels.length - 1) * inAReel + reels.at(-1).wetness.length - 1;
    const sample = time >= this.#timeOf(last) ? last : Math.floor((time - start) / step + 1e-6);
    const [from, to] = [this.#timeOf(sample), this.#timeOf(sample + 1)];
    const share = this.#view.is_blended && to > from ? clamp((time - from) / (to - from), 0, 1) : 0;
    const number = Math.min(Math.floor(sample / inAReel), reels.length - 1);
    const { table, bySample, roadQuality } = await this.#reelAndNext(number);

    const within = sample - number * inAReel,
      copies = new Map(),
      bodies = new Map();
    for (const row of bySample[within]) {
      const model = table[row + MODEL],
        whose = table[row + WHOSE];
      const instance = blended(table, row, share);
      if (model === BODIES) bodies.set(whose, bodyOf(whose, instance));
      else if (copies.has(model)) copies.get(model).push(instance);
      else copies.set(model, [instance]);
    }
    return { copies, bodies, roadQuality, wetness: reels[number].wetness[within] };
  }

  #timeOf(sample) {
    return Math.min(this.#contents.start + sample * this.#view.step, this.#contents.end);
  }

  /** Only these two are kept, and the next is unpacked while this one plays. */
  #reelAndNext(number) {
    const wanted = [number, number + 1].filter((each) => each < this.#view.reels.length);
    this.#reels = new Map(
      wanted.map((each) => [each, this.#reels.get(each) ?? this.#unpack(each)]),
    );
    return this.#reels.get(number);
  }

  async #unpack(number) {
    const reel = this.#view.reels[number],
      bySample = reel.wetness.map(() => []);
    const table = await tableOf(reel.rows, this.#contents.columns.row);
    for (let row = 0; row < table.length; row += ROW_FLOATS)
      bySample[table[row + SAMPLE]].push(row);
    return { table, bySample, roadQuality: await jsonOf(reel.road_quality) };
  }
}

/** Rows are sorted so that the same thing at the next sample, if it is there, is the next row. */
function blended(table, row, share) {
  const next = row + ROW_FLOATS,
    now = table.slice(row + FIRST_FIELD, next);
  const goesOn =
    table[row + WHOSE] >= 0 &&
    table[next + WHOSE] === table[row + WHOSE] &&
    table[next + MODEL] === table[row + MODEL] &&
    table[next + SAMPLE] === table[row + SAMPLE] + 1;
  if (!share || !goesOn) return now;
  const then = table.subarray(next + FIRST_FIELD, next + ROW_FLOATS);
  if (distance(now, then) > LONGEST_STEP_M) return now;
  for (let field = PLACE; field < COLOURS; field++) {
    if (field !== LAMPS) now[field] += share * (then[field] - now[field]);
  }
  return now;
}

function bodyOf(id, instance) {
  const three = (field) => [instance[field], instance[field + 1], instance[field + 2]];
  const place = three(PLACE),
    size = three(SCALE),
    [waitsFor, kmh, passengers] = three(COLOURS);
  const heading = Math.atan2(instance[FACING + 1], instance[FACING]);
  return { id, place, size, heading, waitsFor, kmh, passengers, top: plus(place, [0, 0, size[2]]) };
}
