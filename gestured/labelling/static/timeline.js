// Draws the timeline and the overview above it. A curve costs one bar for each pixel, however long the recording.

import { byId } from "../static/js/dom.js";
import { values } from "../static/js/format.js";
import { isFault, isRow, lacksTheta, markedSpan, same, state, watch } from "./state.js";

const [TOP, UNTRACKED] = [254, 255];
/** In rem. */
const [GUTTER, RULER, ITEMS, SPEED, SCORE] = [6.6, 1.4, 1.9, 2.4, 1.3];
const TICKS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600];

const style = getComputedStyle(document.documentElement);
const colour = (name) => style.getPropertyValue(`--${name}`);
const rem = () => parseFloat(style.fontSize);
const TONES = { hit: "good", paired: "good", miss: "warm", proposed: "idea", rejected: "bad", other: "faint" };
const toneOf = (item) => (lacksTheta(item) ? "bad" : (TONES[item.state] ?? "text"));

/** Between times and pixels on a canvas that shows `view`. */
export function scale(canvas, { start, end }) {
  const left = GUTTER * rem();
  const [right, perSecond] = [canvas.clientWidth, (canvas.clientWidth - left - 2) / (end - start || 1)];
  return { left, right, x: (t) => left + (t - start) * perSecond, t: (x) => start + (x - left) / perSecond };
}

/** Which lane is at this height: 0 for labels, 1 for detections, and anything else for neither. */
export const laneAt = (y) => Math.floor((y / rem() - RULER) / ITEMS);

function prepared(canvas, height) {
  Object.assign(canvas, { width: canvas.clientWidth * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(pen, { font: `${0.82 * rem()}px ${style.fontFamily}`, textBaseline: "middle" });
}

const paint = (pen, tone, alpha = 1) => Object.assign(pen, { fillStyle: colour(tone), strokeStyle: colour(tone), globalAlpha: alpha });

function writeWithin(pen, text, x, y, room) {
  let shown = text;
  while (shown.length > 2 && pen.measureText(shown).width > room) shown = `${shown.slice(0, -2)}…`;
  if (shown === text || shown.length > 3) pen.fillText(shown, x, y);
}

function drawTimeline() {
  const [canvas, { recording, view }, unit] = [byId("timeline"), state, rem()];
  if (!recording) return canvas.getContext("2d").reset();
  const height = Math.ceil((RULER + 2 * ITEMS + SPEED + SCORE * recording.scores.length) * unit);
  canvas.style.height = byId("playhead").style.height = `${height}px`;
  const [pen, axis] = [prepared(canvas, height), scale(canvas, view)];
  let top = RULER * unit;
  const lane = (title, rems, tone = "faint") => {
    const box = { top: top + 1, height: rems * unit - 2 };
    writeWithin(paint(pen, tone), title, 0, top + (rems * unit) / 2, axis.left - 6);
    paint(pen, "page").fillRect(axis.left, box.top, axis.right - axis.left, box.height);
    top += rems * unit;
    return box;
  };
  const [labels, detections, speed] = [lane("Labels", ITEMS, "text"), lane("Detections", ITEMS, "text"), lane("Speed", SPEED)];
  const key = speed.top + speed.height / 2;
  paint(pen, "warm").fillText("L", axis.left - 2.2 * unit, key);
  paint(pen, "good").fillText("R", axis.left - 1.3 * unit, key);
  const scores = recording.scores.map(({ name }) => lane(name, SCORE));
  pen.beginPath();
  pen.rect(axis.left, 0, axis.right, height);
  pen.clip();
  drawRuler(pen, axis, height);
  const frames = Array.from({ length: axis.right - axis.left + 2 }, (_, x) => recording.frameAt(axis.t(axis.left + x)));
  drawSpeeds(pen, axis, speed, frames);
  recording.scores.forEach(({ curve }, index) => drawScore(pen, axis, scores[index], peaks(curve, frames)));
  if (state.chosen) shade(pen, axis, [state.chosen.start, state.chosen.end], height, 0.06);
  const items = [...state.items.filter((item) => !same(item, state.chosen)), state.chosen ?? []].flat();
  const visible = items.filter((item) => item.end >= view.start && item.start <= view.end).sort((a, b) => a.start - b.start);
  for (const [box, own] of [[labels, visible.filter(isRow)], [detections, visible.filter((item) => !isRow(item))]]) {
    own.forEach((item, index) => drawItem(pen, axis, box, item, own[index + 1]?.start ?? view.end));
  }
  if (state.marked) shade(pen, axis, markedSpan(), height, 0.16);
}

function drawRuler(pen, axis, height) {
  const { recording, view } = state;
  const step = TICKS_S.find((s) => axis.x(view.start + s) - axis.left > 5 * rem()) ?? view.end - view.start;
  for (let tick = Math.ceil((view.start - recording.origin) / step); recording.origin + tick * step <= view.end; tick++) {
    const t = recording.origin + tick * step;
    paint(pen, "line", 0.4).fillRect(Math.round(axis.x(t)), 0, 1, height);
    const text = recording.clock(t, step < 1 ? 1 : 0);
    if (axis.x(t) + 5 + pen.measureText(text).width < axis.right) paint(pen, "faint").fillText(text, axis.x(t) + 5, (RULER * rem()) / 2);
  }
}

/** For each pixel the highest value, from 0 to 1, or -1 where nothing is tracked. */
function peaks(curve, frames) {
  return frames.slice(1).map((next, x) => {
    let peak = -TOP;
    for (let frame = frames[x]; frame <= next; frame++) if (curve[frame] > peak && curve[frame] !== UNTRACKED) peak = curve[frame];
    return peak / TOP;
  });
}

function bars(pen, axis, { top, height }, heights) {
  pen.beginPath();
  heights.forEach((value, x) => value > 0 && pen.rect(Math.floor(axis.left) + x, top + height, 1, -value * height));
  pen.fill();
}

function drawSpeeds(pen, axis, box, frames) {
  const [left, right] = ["left", "right"].map((side) => peaks(state.recording.speeds[side], frames));
  bars(paint(pen, "bad", 0.16), axis, box, left.map((value, x) => Number(value < 0 && right[x] < 0)));
  bars(paint(pen, "warm", 0.6), axis, box, left);
  bars(paint(pen, "good", 0.55), axis, box, right);
}

/** The threshold is at half the height, and what passes it is coloured. */
function drawScore(pen, axis, box, heights) {
  bars(paint(pen, "faint", 0.55), axis, box, heights.map((value) => (value <= 0.5 ? value : 0)));
  bars(paint(pen, "idea"), axis, box, heights.map((value) => (value > 0.5 ? value : 0)));
}

/** A name that does not fit in its box stands after it, if there is room before the time `next`. */
function drawItem(pen, axis, { top, height }, item, next) {
  const isChosen = item === state.chosen;
  const [from, to] = [Math.max(axis.x(item.start), axis.left - 9), Math.min(axis.x(item.end), axis.right + 9)];
  const [tone, middle, isQuiet] = [toneOf(item), top + height / 2, !isChosen && ["paired", "other"].includes(item.state)];
  const isInstant = item.start === item.end;
  if (to - from < 3 && !isChosen && (!isInstant || state.view.end - state.view.start > 300)) return paint(pen, tone, isQuiet ? 0.35 : 1).fillRect(from, top + 2, 2, height - 4);
  pen.beginPath();
  if (isInstant) for (const [x, y] of [[0, -8], [6, 0], [0, 8], [-6, 0], [0, -8]]) pen.lineTo(from + x, middle + y);
  else pen.roundRect(from, top + 2, Math.max(to - from, 2), height - 4, 4);
  paint(pen, tone, isInstant ? 0.9 : isQuiet ? 0.1 : 0.24).fill();
  pen.setLineDash(item.state === "proposed" && !isChosen ? [4, 3] : []);
  pen.lineWidth = isChosen ? 2 : 1;
  paint(pen, isChosen ? "text" : tone, isQuiet ? 0.35 : 1).stroke();
  const title = item.gesture || "other movement";
  const full = `${title} ${values(item.theta)}`.trim() + (lacksTheta(item) ? " θ?" : "");
  const inside = Math.max(from, axis.left) + 6;
  const places = [[inside, Math.min(to, axis.x(next)) - inside - 3], [to + (isInstant ? 10 : 4), axis.x(next) - to - 14]];
  const [x, room] = places.find(([, room]) => pen.measureText(title).width <= room) ?? places.sort((a, b) => b[1] - a[1])[0];
  if (room > 14) writeWithin(paint(pen, isQuiet ? "faint" : "text"), pen.measureText(full).width <= room ? full : title, x, middle, room);
}

function shade(pen, axis, [start, end], height, alpha) {
  paint(pen, "text", alpha).fillRect(axis.x(start), 0, Math.max(axis.x(end) - axis.x(start), 2), height);
}

function drawOverview() {
  const [canvas, { recording, view }] = [byId("overview"), state];
  const [pen, height] = [prepared(canvas, canvas.clientHeight), canvas.clientHeight];
  if (!recording) return;
  const axis = scale(canvas, recording);
  const bar = ({ start, end }, inset) => [axis.x(start), inset, Math.max(axis.x(end) - axis.x(start), 1.5), height - 2 * inset];
  paint(pen, "faint").fillText("Overview", 0, height / 2);
  paint(pen, "page").fillRect(...bar(recording, 0));
  for (const item of state.items) if (item.gesture && isRow(item) && !isFault(item)) paint(pen, toneOf(item), 0.45).fillRect(...bar(item, 5));
  for (const item of state.items.filter(isFault)) paint(pen, toneOf(item), 0.9).fillRect(...bar(item, 5));
  paint(pen, "text", 0.08).fillRect(...bar(view, 0));
  paint(pen, "faint").strokeRect(...bar(view, 0.5));
}

function placePlayhead() {
  const { recording, view, t } = state;
  byId("playhead").hidden = !recording || t < view.start || t > view.end;
  byId("playhead").style.translate = `${scale(byId("timeline"), view).x(t)}px`;
  if (state.marked?.end === null) drawTimeline();
}

export function showTimeline() {
  watch(["recording", "view", "items", "chosen", "marked"], drawTimeline);
  watch(["recording", "view", "items"], drawOverview);
  watch(["recording", "view", "t"], placePlayhead);
  new ResizeObserver(() => requestAnimationFrame(() => [drawTimeline, drawOverview, placePlayhead].forEach((draw) => draw()))).observe(byId("overview"));
}
