// One recording. Its clock and curves come whole, and its points and pictures as they are needed.

import { get } from "../static/js/api.js";
import { clamp } from "../static/js/format.js";

const KEPT_CHUNKS = 24;
/** A clock that starts later than this is a calendar's, and times are shown from the first frame. */
const LATEST_START_S = 36000;

/** The server did not give what was asked for. */
export class Unavailable extends Error {}

async function fetched(path) {
  const body = await fetch(`api/${path}`).then((response) => response.ok && response.blob()).catch(() => null);
  if (!body) throw new Unavailable(path);
  return body;
}

/** `report` is told how far the server is. Null if it answers false, for a file that is no longer wanted. */
export async function loadRecording(id, report) {
  let summary;
  while ((summary = await get(`files/${id}`)).doing) if (!report(summary)) return null;
  return new Recording(id, summary, await (await fetched(`files/${id}/curves`)).arrayBuffer());
}

class Recording {
  #chunks = new Map();

  constructor(id, { frames, names, scored, sample, video, chunk }, buffer) {
    const curve = (index) => new Uint8Array(buffer, (8 + index) * frames, frames);
    Object.assign(this, { id, names, video, chunk, t: new Float64Array(buffer, 0, frames) });
    this.speeds = { left: curve(0), right: curve(1) };
    this.scores = scored.map((name, index) => ({ name, curve: curve(2 + index) }));
    this.sample = sample.map((rows) => this.#named(rows.flat().map((value) => value ?? NaN), 0));
    [this.start, this.end] = [this.t[0], this.t.at(-1)];
    this.origin = Math.abs(this.start) > LATEST_START_S ? this.start : 0;
  }

  /** The last frame at or before `t`, or the first. Labels' times are rounded to a millisecond. */
  frameAt(t) {
    let [low, high] = [0, this.t.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.t[middle] <= t + 6e-4) low = middle;
      else high = middle;
    }
    return low;
  }

  /** The time of the frame that is `steps` after the one at `t`. */
  snapped(t, steps = 0) {
    return this.t[clamp(this.frameAt(t) + steps, 0, this.t.length - 1)];
  }

  clock(t, decimals = 2) {
    const seconds = Number(Math.abs(t - this.origin).toFixed(decimals));
    const rest = (seconds % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
    return `${t < this.origin ? "−" : ""}${Math.floor(seconds / 60)}:${rest}`;
  }

  /** Each frame from `first` to `last`, as {name: point}. */
  async points(first, last) {
    const frames = [];
    for (let index = Math.floor(first / this.chunk); index * this.chunk <= last; index++) {
      const [values, offset] = [await this.#chunk(index), index * this.chunk];
      for (let frame = Math.max(first, offset); frame <= Math.min(last, offset + this.chunk - 1); frame++) {
        frames.push(this.#named(values, frame - offset));
      }
    }
    return frames;
  }

  async picture(frame) {
    return createImageBitmap(await fetched(`files/${this.id}/pictures/${frame}`));
  }

  async #chunk(index) {
    if (!this.#chunks.has(index)) {
      const buffer = await (await fetched(`files/${this.id}/points/${index}`)).arrayBuffer();
      if (this.#chunks.size >= KEPT_CHUNKS) this.#chunks.delete(this.#chunks.keys().next().value);
      this.#chunks.set(index, new Float32Array(buffer));
    }
    return this.#chunks.get(index);
  }

  #named(values, frame) {
    const points = {};
    this.names.forEach((name, row) => {
      const at = 3 * (frame * this.names.length + row);
      const point = [values[at], values[at + 1], values[at + 2]].filter(Number.isFinite);
      if (point.length > 1) points[name] = point;
    });
    return points;
  }
}
