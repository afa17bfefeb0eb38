// The video and the figure. They are drawn together, so both always show the same frame.

import { byId, say } from "../static/js/dom.js";
import { drawCloseUp, drawFigure, framing, hasFingers } from "../static/js/figure.js";
import { Unavailable } from "./recording.js";
import { state, watch } from "./state.js";

const TRAIL_S = 0.6;
/** The view follows a person who walks about, by their shoulders' mean place over this long. */
const FOLLOW_S = 1.5;
/** With no body, points are spread until they reach this far, in the figure's metres. */
const REACH_M = 0.6;
const DEGREES_PER_PIXEL = 0.5;

let turnDeg = 0;
let overall;
let drawing = false;
let stale = false;

const hasShoulders = (points) => points.left_shoulder && points.right_shoulder;

/** A view that nearly all of the points fill. */
function filling(frames) {
  const view = framing(frames);
  if (!view) return null;
  const reaches = frames.flatMap(Object.values).map(([x, y]) => Math.hypot(x - view.neck[0], y - view.neck[1])).sort((a, b) => a - b);
  return { ...view, unit: reaches[Math.floor(0.98 * (reaches.length - 1))] / REACH_M || view.unit };
}

function turned(points, [x0, , z0]) {
  const [cos, sin] = [Math.cos, Math.sin].map((of) => of((turnDeg * Math.PI) / 180));
  const turn = ([x, y, z]) => [x0 + cos * (x - x0) + sin * (z - z0), y, z0 - sin * (x - x0) + cos * (z - z0)];
  return turnDeg ? Object.fromEntries(Object.entries(points).map(([name, point]) => [name, turn(point)])) : points;
}

function prepareViews() {
  const { recording } = state;
  if (!recording) return;
  const { sample, video } = recording;
  const hasBody = sample.some(hasShoulders);
  const turns = sample.some((points) => Object.values(points).some((point) => point.length === 3));
  overall = { recording, hasBody, turns, view: hasBody ? framing(sample) : filling(sample) };
  turnDeg = turns ? turnDeg : 0;
  byId("video").hidden = !video;
  byId("body").classList.toggle("facing", video);
  byId("figure").classList.toggle("turns", turns);
}

async function drawFrame(recording, t) {
  const frame = recording.frameAt(t);
  const [first, trail, last] = [-FOLLOW_S, -TRAIL_S, FOLLOW_S].map((offset) => recording.frameAt(recording.t[frame] + offset));
  const [around, picture] = await Promise.all([recording.points(first, last), recording.video && recording.picture(frame).catch((error) => error)]);
  if (recording !== state.recording) return;
  if (overall?.recording !== recording) prepareViews();
  const view = overall.hasBody && around.some(hasShoulders) ? { ...overall.view, neck: framing(around).neck } : (overall.view ?? framing(around));
  const path = around.slice(trail - first, frame - first + 1).map((points) => (view ? turned(points, view.neck) : points));
  drawFigure(byId("figure"), path, view);
  for (const side of ["left", "right"]) drawHand(side, path.at(-1));
  if (picture) drawPicture(picture);
  byId("nobody").hidden = Object.keys(path.at(-1)).length > 0;
  const viewpoint = turnDeg ? `Turned ${Math.abs(Math.round(turnDeg))}°; double-click to reset` : recording.video ? "As the camera sees it" : "As in a mirror";
  say(byId("viewpoint"), viewpoint + (overall.turns && !turnDeg ? "; drag to turn" : ""));
  byId("views").dataset.frame = frame;
}

function drawHand(side, points) {
  byId(`${side}-hand`).classList.toggle("unseen", !hasFingers(points, side));
  drawCloseUp(byId(`${side}-hand`), points, side);
}

function drawPicture(picture) {
  const failed = picture instanceof Error;
  const canvas = Object.assign(byId("picture"), failed ? { width: 640, height: 360 } : { width: picture.width, height: picture.height });
  const pen = canvas.getContext("2d");
  if (failed) return Object.assign(pen, { fillStyle: "#9aa9be", font: "18px system-ui", textAlign: "center" }).fillText("There is no picture here", 320, 180);
  pen.drawImage(picture, 0, 0);
  picture.close();
}

/** One frame is fetched at a time, and those that were passed meanwhile are skipped. */
async function draw() {
  stale = true;
  if (drawing) return;
  drawing = true;
  while (stale && state.recording) {
    stale = false;
    await drawFrame(state.recording, state.t).catch((error) => error instanceof Unavailable || reportError(error));
  }
  drawing = false;
}

export function showViews() {
  let drawn;
  watch(["t", "recording", "trouble"], () => {
    const wanted = state.recording && `${state.recording.id} ${state.recording.frameAt(state.t)} ${state.trouble}`;
    if (wanted !== drawn) draw();
    drawn = wanted;
  });
  const figure = byId("figure");
  new ResizeObserver(draw).observe(figure);
  figure.onpointerdown = (event) => figure.setPointerCapture(event.pointerId);
  figure.onpointermove = (event) => {
    if (!figure.hasPointerCapture(event.pointerId) || !overall?.turns) return;
    turnDeg = (turnDeg + (state.recording?.video ? 1 : -1) * event.movementX * DEGREES_PER_PIXEL) % 360;
    draw();
  };
  figure.ondblclick = () => {
    turnDeg = 0;
    draw();
  };
}
