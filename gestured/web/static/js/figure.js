// Draws a person as in a mirror, from whichever points are tracked: {name: [x, y, z] or [x, y]}.

import { FINGERS, SIDES } from "./shapes.js";

const TRAIL_COLOURS = { left: "#ffc266", right: "#5eead4" };
const PALM_COLOURS = { left: "#c8924a", right: "#3cb3a3" };
const SHOULDERS_M = 0.38;
const VIEW_M = 1.6;
const CLOSE_UP_M = 0.25;
const EYE_M = 3; // A hand that comes towards the screen is drawn larger, as if seen from this far.

const mean = (points) => [0, 1, 2].map((axis) => points.reduce((sum, p) => sum + (p[axis] ?? 0), 0) / points.length);

/** The neck's place, and how many of the source's units make a metre. Null if nothing is tracked. */
export function framing(frames) {
  const all = frames.flatMap(Object.values);
  if (!all.length) return null;
  const pairs = frames.filter((f) => f.left_shoulder && f.right_shoulder).map((f) => [f.left_shoulder, f.right_shoulder]);
  const upper = frames.flatMap((f) => [f.left_shoulder, f.right_shoulder, f.head]).filter(Boolean);
  const neck = mean(pairs.length ? pairs.flat() : upper.length ? upper : all);
  if (all[0].length === 3) return { neck, unit: 1 };
  const width = Math.max(...pairs.map(([a, b]) => Math.hypot(a[0] - b[0], a[1] - b[1])));
  const reach = Math.max(...all.map((p) => Math.hypot(p[0] - neck[0], p[1] - neck[1])));
  return { neck, unit: (pairs.length ? width / SHOULDERS_M : reach / 0.6) || 1 };
}

/** The last of `frames` as a body, and the wrists' paths through all of them, `boldness` times as wide as usual. */
export function drawFigure(canvas, frames, view, boldness = 1) {
  const { pen, width, height } = cleared(canvas);
  if (!view || !frames.length) return;
  const scale = Math.min(width, 1.1 * height) / VIEW_M;
  pen.setTransform(scale, 0, 0, -scale, width / 2, 0.4 * height);
  const projected = frames.map((points) => project(points, view));
  drawTrunk(pen, projected.at(-1));
  for (const side of SIDES) {
    drawArm(pen, projected.at(-1), side);
    drawTrail(pen, projected.map((points) => points[`${side}_wrist`]).filter(Boolean), TRAIL_COLOURS[side], boldness);
  }
}

/** A hand's wrist, and each finger's tracked joints from the palm outward. */
function handOf(points, side) {
  const fingers = FINGERS.map((finger) => [1, 2, 3, ""].map((joint) => points[`${side}_${finger}${joint}`]).filter(Boolean));
  return { wrist: points[`${side}_wrist`], fingers };
}

/** Whether the hand itself is tracked. A pose network alone gives only the tips of the thumb and the index finger. */
export const hasFingers = (points, side) => handOf(points, side).fingers.flat().length > 2;

/** One hand alone, filling the canvas. */
export function drawCloseUp(canvas, points, side) {
  const { pen, width, height } = cleared(canvas);
  if (!hasFingers(points, side)) return;
  const { wrist, fingers } = handOf(points, side);
  const all = [wrist, ...fingers.flat()].filter(Boolean);
  const unit = all[0].length === 3 ? 1 : framing([points]).unit;
  const middle = [0, 1, 2].map((axis) => all.map((p) => p[axis] ?? 0)).map((each) => (Math.min(...each) + Math.max(...each)) / 2);
  const reach = Math.max(...all.map(([x, y]) => Math.max(Math.abs(x - middle[0]), Math.abs(y - middle[1]))));
  const scale = Math.min(width, height) / CLOSE_UP_M;
  pen.setTransform(scale, 0, 0, -scale, width / 2, height / 2);
  drawHand(pen, project(points, { neck: middle, unit: Math.max(unit, (2.3 * reach) / CLOSE_UP_M) }), side);
}

function cleared(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.lineCap = pen.lineJoin = "round";
  return { pen, width, height };
}

function project(points, { neck, unit }) {
  return Object.fromEntries(Object.entries(points).map(([name, [x, y, z = neck[2]]]) => {
    const near = EYE_M / Math.max(EYE_M + (z - neck[2]) / unit, 1);
    return [name, { x: (near * (x - neck[0])) / unit, y: (near * (y - neck[1])) / unit, near }];
  }));
}

function drawTrunk(pen, { head, left_shoulder: left, right_shoulder: right }) {
  if (left && right) {
    const fade = pen.createLinearGradient(0, left.y, 0, left.y - 0.75);
    fade.addColorStop(0, "#4a6288");
    fade.addColorStop(1, "#4a628800");
    const [middle, top, half] = [(left.x + right.x) / 2, (left.y + right.y) / 2, (right.x - left.x) / 2];
    pen.fillStyle = fade;
    pen.beginPath();
    pen.moveTo(left.x, left.y + 0.04);
    pen.quadraticCurveTo(middle, top + 0.1, right.x, right.y + 0.04);
    pen.bezierCurveTo(right.x, top - 0.3, middle + 0.6 * half, top - 0.3, middle + 0.9 * half, top - 0.75);
    pen.lineTo(middle - 0.9 * half, top - 0.75);
    pen.bezierCurveTo(middle - 0.6 * half, top - 0.3, left.x, top - 0.3, left.x, left.y + 0.04);
    pen.fill();
  }
  if (head) disc(pen, head, 0.098, "#8fa8cf");
}

function drawArm(pen, points, side) {
  const [shoulder, elbow, wrist, index, thumb] = ["shoulder", "elbow", "wrist", "index", "thumb"].map((joint) => points[`${side}_${joint}`]);
  line(pen, shoulder, elbow ?? wrist, 0.082, "#8fa8cf");
  line(pen, elbow, wrist, 0.068, "#b4c8e6");
  if (hasFingers(points, side)) return drawHand(pen, points, side);
  const palm = wrist && index && { ...wrist, x: (wrist.x + index.x) / 2, y: (wrist.y + index.y) / 2 };
  line(pen, wrist, palm, 0.072, TRAIL_COLOURS[side]);
  for (const finger of [index, thumb]) line(pen, wrist, finger, 0.03, TRAIL_COLOURS[side]);
  if (wrist) disc(pen, wrist, 0.04, TRAIL_COLOURS[side]);
}

/** Each finger has a dark edge, so that it shows against the palm and its neighbours. */
function drawHand(pen, points, side) {
  const { wrist, fingers } = handOf(points, side);
  const palm = [wrist, ...fingers.map(([first]) => first)].filter(Boolean);
  Object.assign(pen, { fillStyle: PALM_COLOURS[side], strokeStyle: PALM_COLOURS[side], lineWidth: 0.024 * palm[0].near });
  trace(pen, palm);
  pen.closePath();
  pen.fill();
  pen.stroke();
  for (const finger of fingers.filter((joints) => joints.length).sort((a, b) => a.at(-1).near - b.at(-1).near)) {
    trace(pen, finger.length > 1 ? finger : [palm[0], ...finger]);
    for (const [width, strokeStyle] of [[0.02, "#0d1522"], [0.015, TRAIL_COLOURS[side]]]) {
      Object.assign(pen, { lineWidth: width * finger[0].near, strokeStyle });
      pen.stroke();
    }
  }
}

function trace(pen, path) {
  pen.beginPath();
  for (const { x, y } of path) pen.lineTo(x, y);
}

function drawTrail(pen, path, colour, boldness) {
  path.forEach((point, i) => {
    pen.globalAlpha = 0.15 + (0.6 * i) / path.length;
    line(pen, path[i - 1], point, boldness * (0.008 + (0.016 * i) / path.length), colour);
  });
  pen.globalAlpha = 1;
}

function line(pen, from, to, width, colour) {
  if (!from || !to) return;
  Object.assign(pen, { lineWidth: width * to.near, strokeStyle: colour });
  pen.beginPath();
  pen.moveTo(from.x, from.y);
  pen.lineTo(to.x, to.y);
  pen.stroke();
}

function disc(pen, { x, y, near }, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius * near, 0, 2 * Math.PI);
  pen.fill();
}
