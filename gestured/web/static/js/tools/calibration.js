// Shows marks one by one, and notes the direction in which each is pointed at. The server fits the screen.

import { aimAt, ASSUMED } from "../aim.js";
import { perform, post, postAskingFirst, reporting } from "../api.js";
import { ask, byId, say, setVariables } from "../dom.js";
import { isSimulated, latest, on } from "../feed.js";

const FIRST_PLACE = [[0.5, 0.5], [0.15, 0.15], [0.85, 0.15], [0.85, 0.85], [0.15, 0.85]].map(([x, y]) => ({ x, y }));
const SECOND_PLACE = [[0.85, 0.15], [0.15, 0.5], [0.85, 0.85]].map(([x, y]) => ({ x, y }));
const STEADY_S = 1.2;
const STEADY_DEG = 2.5;
const STEP_M = 0.3;
const SIMULATED_STEP_M = 0.5;
const RETRY_S = 7;
const INCH_M = 0.0254;

let result = "";

const apart_deg = (a, b) => Math.hypot(a.azimuth_deg - b.azimuth_deg, a.elevation_deg - b.elevation_deg);
const standing_m = (points) => (points.head ?? points.right_shoulder ?? points.left_shoulder)?.[0];

/** Resolves with a steady point that `usable` accepts, or with null once `signal` is aborted. */
function steadyPoint(usable, signal) {
  const done = new AbortController();
  const listening = { signal: AbortSignal.any([signal, done.signal]) };
  let steady = [];
  return new Promise((resolve) => {
    signal.addEventListener("abort", () => resolve(null));
    on("hold.point", (hold) => {
      const points = latest.frame?.points;
      const counts = !hold.released && points && usable(hold.theta, points);
      const [first] = steady;
      if (!counts || first?.id !== hold.id || apart_deg(first.theta, hold.theta) > STEADY_DEG) steady = [];
      if (counts) steady.push(hold);
      const dwell = counts ? (hold.t - steady[0].t) / STEADY_S : 0;
      setVariables(byId("mark"), { dwell });
      if (dwell < 1) return;
      const settled = steady.slice(steady.length / 3);
      const mean = (name) => settled.reduce((sum, { theta }) => sum + theta[name], 0) / settled.length;
      done.abort();
      resolve({ arm: hold.arm, points, azimuth_deg: mean("azimuth_deg"), elevation_deg: mean("elevation_deg") });
    }, listening);
  });
}

/** Has the simulated person point, and point again if that was missed, until the result is aborted. */
function keepPointing(wish) {
  const directed = new AbortController();
  let askedAt = -Infinity;
  on("frame", ({ t }) => {
    if (t < askedAt + RETRY_S) return;
    askedAt = t;
    perform({ gesture: "point", hold_s: 60, auto: false, ...wish });
  }, { signal: directed.signal });
  return directed;
}

async function collect(marks, signal) {
  const seen = [];
  for (const mark of marks) {
    const aside = seen.length >= FIRST_PLACE.length;
    const stepping = seen.length === FIRST_PLACE.length;
    const instruction = stepping ? "Take a big step to one side, then point at the mark" : "Point at the mark, and hold still";
    say(byId("mark-instruction"), `${instruction} (${seen.length + 1} of ${marks.length})`);
    setVariables(byId("mark"), { ...mark, dwell: 0 });
    byId("finish-marks").hidden = !aside;
    const stand_x_m = aside ? SIMULATED_STEP_M : 0;
    const directed = isSimulated() ? keepPointing({ theta: aimAt(mark, stand_x_m), stand_x_m }) : null;
    // An arm that has not yet left the last mark must not count for this one.
    const last = seen.at(-1);
    const usable = (theta, points) => !last || (stepping
      ? Math.abs(standing_m(points) - standing_m(last.points)) > STEP_M
      : apart_deg(theta, last) > 1.5 * STEADY_DEG);
    const point = await steadyPoint(usable, signal);
    directed?.abort();
    if (!point) break;
    seen.push({ ...mark, ...point });
  }
  return seen;
}

function screenSize() {
  if (isSimulated()) return { width_m: ASSUMED.width_m, height_m: ASSUMED.height_m };
  const pixel_m = (INCH_M * byId("diagonal").valueAsNumber) / Math.hypot(innerWidth, innerHeight);
  return { width_m: innerWidth * pixel_m, height_m: innerHeight * pixel_m };
}

async function calibrate(event) {
  event.preventDefault();
  const point = latest.status?.gestures.point;
  if (!point?.enabled || !point.active) throw new Error("calibration needs the gesture “point”, and the live view says why it cannot fire");
  // Asked now, since nobody is at the keyboard when the last mark is done.
  const overwrite = latest.status.screen_calibrated;
  if (overwrite && !(await ask("The screen is already calibrated. Replace it?", "Replace it"))) return;
  const wasFull = document.fullscreenElement !== null;
  await document.documentElement.requestFullscreen?.().catch(() => {});
  const dialog = byId("marks");
  const ended = new AbortController();
  dialog.returnValue = "";
  dialog.onclose = () => ended.abort();
  dialog.showModal();
  const marks = await collect([...FIRST_PLACE, ...(byId("two-places").checked ? SECOND_PLACE : [])], ended.signal);
  const [cancelled, size] = [!dialog.open && dialog.returnValue !== "finish", screenSize()];
  dialog.close();
  if (!wasFull && document.fullscreenElement) document.exitFullscreen();
  if (isSimulated()) perform({ stand_x_m: 0, auto: true });
  const fit = cancelled ? null : await (await postAskingFirst("screen", { ...size, marks, overwrite }))?.json();
  if (!fit) return;
  const { screen, miss_deg, distance_m } = fit;
  result = ` It measures ${screen.width_m.toFixed(2)} × ${screen.height_m.toFixed(2)} m from ${distance_m.toFixed(1)} m away, and the points missed their marks by about ${miss_deg.toFixed(1)}°.`;
}

async function forget() {
  if (!(await ask("Points will no longer carry a place on the screen.", "Forget it"))) return;
  await post("screen/forget");
  result = "";
}

export function startCalibration() {
  byId("screen-form").onsubmit = reporting(calibrate);
  byId("forget-screen").onclick = reporting(forget);
  byId("cancel-marks").onclick = () => byId("marks").close();
  byId("finish-marks").onclick = () => byId("marks").close("finish");
  on("disconnected", () => byId("marks").close());
  on("status", ({ screen_calibrated }) => {
    if (screen_calibrated) say(byId("screen-state"), `The screen is calibrated.${result}`, "good");
    else say(byId("screen-state"), "The screen is not calibrated yet.", "warn");
    byId("forget-screen").hidden = !screen_calibrated;
    byId("diagonal").parentElement.hidden = isSimulated();
  });
}
