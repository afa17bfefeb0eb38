// Navigation: which recording is open, the playhead, and the stretch that the timeline shows.

import { get } from "../static/js/api.js";
import { byId, say } from "../static/js/dom.js";
import { clamp, percent, sentence } from "../static/js/format.js";
import { loadRecording } from "./recording.js";
import { refresh } from "./saving.js";
import { change, same, state } from "./state.js";

const FIRST_VIEW_S = 30;
const LEAST_VIEW_S = 0.5;
/** A replay shows this much on each side of a label, and more around one that marks only a moment. */
const AROUND_S = 0.3;
const AROUND_INSTANT_S = 1;

/** Opens a recording. Gives true once it is shown, and false if it failed or another was opened meanwhile. */
export async function open(file) {
  pause();
  change({ file, recording: null, items: [], chosen: null, marked: null, subject: "" });
  history.replaceState(null, "", `#${file.id}`);
  const wanted = () => state.file === file && !state.recording;
  try {
    const recording = await loadRecording(file.id, ({ doing, fraction }) => {
      if (wanted()) showWaiting(`${sentence(doing).slice(0, -1)} ${file.name}${fraction ? `, ${percent(fraction)}` : ""}`, fraction);
      return wanted();
    });
    if (!wanted()) return false;
    change({ recording, t: recording.start });
    showStretch(recording.start, FIRST_VIEW_S);
    byId("waiting").hidden = true;
    await refresh(file.id);
    const next = neighbour(1);
    if (next) get(`files/${next.id}`).catch(() => {}); // The server then loads it in advance.
    return state.recording === recording;
  } catch (error) {
    if (wanted()) showWaiting(error.status ? error.message : "The server is not answering.", null);
    return false;
  }
}

function showWaiting(text, fraction) {
  say(byId("waiting-text"), text);
  Object.assign(byId("waiting"), { hidden: false }).dataset.tone = fraction === null ? "bad" : "";
  Object.assign(byId("waiting-bar"), { hidden: fraction === null, value: fraction ?? 0 });
  if (!fraction) byId("waiting-bar").removeAttribute("value"); // It then shows activity, and no measure.
}

export const neighbour = (way) => state.files[state.files.indexOf(state.file) + way];

export function showStretch(start, length) {
  const { recording } = state;
  const whole = Math.max(recording.end - recording.start, LEAST_VIEW_S);
  length = clamp(length, LEAST_VIEW_S, whole);
  start = clamp(start, recording.start, recording.start + whole - length);
  change({ view: { start, end: start + length } });
}

export function zoom(factor, around = state.t) {
  const { start, end } = state.view;
  factor = Math.max(factor, LEAST_VIEW_S / (end - start));
  showStretch(around - (around - start) * factor, (end - start) * factor);
}

function movePlayhead(t) {
  const { recording, view } = state;
  t = clamp(t, recording.start, recording.end);
  change({ t });
  const length = view.end - view.start;
  if (t < view.start || t > view.end) showStretch(t - length * (state.playing ? 0.1 : 0.5), length);
}

export function seek(t, frames = 0) {
  pause();
  movePlayhead(state.recording.snapped(t, frames));
}

let request;

export function pause() {
  cancelAnimationFrame(request);
  if (state.playing) change({ playing: false, t: state.recording.snapped(state.t) });
}

/** From the playhead to `until`, after which the playhead rests at `rest`. */
export function play(until = state.recording.end, rest = until) {
  pause();
  if (state.t >= state.recording.end) movePlayhead(state.recording.start);
  change({ playing: true });
  let before = performance.now();
  request = requestAnimationFrame(function step(now) {
    const t = state.t + (state.rate * clamp(now - before, 0, 250)) / 1000;
    before = now;
    if (t >= Math.min(until, state.recording.end)) return seek(rest);
    movePlayhead(t);
    request = requestAnimationFrame(step);
  });
}

export function replay({ start, end }) {
  const around = start === end ? AROUND_INSTANT_S : AROUND_S;
  seek(start - around);
  play(end + around, end);
}

export function visit(item) {
  const { start, end } = state.view;
  change({ chosen: item, marked: null });
  if (item.start < start || item.end > end) showStretch((item.start + item.end - (end - start)) / 2, end - start);
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) seek(item.end);
  else replay(item);
}

/** The nearest item that passes `test`, in this direction from the chosen one, or else from the playhead. */
export function nearest(way, test) {
  const { items, chosen, t } = state;
  const isHere = chosen && t >= chosen.start - 2 * AROUND_INSTANT_S && t <= chosen.end + 2 * AROUND_INSTANT_S;
  const at = isHere ? items.findIndex((item) => same(item, chosen)) : -1;
  const beyond = (item, index) => (at >= 0 ? way * (index - at) > 0 : way > 0 ? item.end >= t : item.start < t);
  return items.filter((item, index) => beyond(item, index) && test(item)).at(way > 0 ? 0 : -1);
}
