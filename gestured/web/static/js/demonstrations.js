// Canvases on which a figure shows how gestures go, over and over.

import { get } from "./api.js";
import { on } from "./feed.js";
import { drawCloseUp, drawFigure, framing } from "./figure.js";

const FRAME_MS = 50;
const BOLD_TRAIL = 2.5;

const stillness = matchMedia("(prefers-reduced-motion: reduce)");
/** The server's figures by their paths. One is null until it has come, and for a gesture that has none. */
const figures = new Map();
/** For each canvas, the paths of its figures and what was last drawn on it. */
const canvases = new Map();

/** Has `canvas` show the figures of these offers in turn. */
export function showOn(canvas, offers) {
  canvases.set(canvas, { paths: offers.map(({ figure }) => figure), drawn: canvases.get(canvas)?.drawn });
}

function figureAt(path) {
  if (!figures.has(path)) {
    figures.set(path, null);
    const keep = (figure) => figures.set(path, figure && { ...figure, view: framing(figure.frames.map(({ points }) => points)) });
    get(`figures/${path}`).then(keep, () => {}); // It is asked for again at the next visit.
  }
  return figures.get(path);
}

const length_s = ({ frames }) => frames.at(-1).t - frames[0].t;

/** The figure whose turn it is, and the time within it. Reduced motion gets the end of the first one's stroke. */
function turn(shown, clock_s) {
  if (stillness.matches) return [shown[0], shown[0].end];
  let into_s = clock_s % shown.reduce((sum, figure) => sum + length_s(figure), 0);
  const figure = shown.find((each) => (into_s -= length_s(each)) < 0) ?? shown.at(-1);
  return [figure, figure.frames.at(-1).t + into_s];
}

function draw() {
  for (const [canvas, showing] of canvases) {
    if (!canvas.isConnected) canvases.delete(canvas);
    const shown = canvas.checkVisibility({ visibilityProperty: true }) ? showing.paths.map(figureAt).filter(Boolean) : [];
    if (!shown.length) continue;
    const [{ frames, start, view, hand }, now] = turn(shown, performance.now() / 1000);
    const passed = frames.filter(({ t }) => t <= now);
    const picture = [showing.paths, shown.length, now, canvas.clientWidth, canvas.clientHeight].join();
    if (picture === showing.drawn) continue;
    showing.drawn = picture;
    const trail = passed.filter(({ t }, index) => t >= start || index === passed.length - 1);
    if (hand) drawCloseUp(canvas, passed.at(-1).points, hand);
    else drawFigure(canvas, trail.map(({ points }) => points), view, BOLD_TRAIL);
  }
}

export function startDemonstrations() {
  on("visit", () => figures.clear()); // A gesture may have been taught again since.
  setInterval(() => document.hidden || draw(), FRAME_MS);
}
