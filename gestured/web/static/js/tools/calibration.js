// Draws the marks of a screen calibration. The server takes each one, fits the screen and saves it.

import { ASSUMED } from "../aim.js";
import { get, lines, post, reporting } from "../api.js";
import { ask, byId, say, setVariables } from "../dom.js";
import { isPresent, isSimulated, latest, on } from "../feed.js";
import { listedPoints } from "../format.js";
import { isShown } from "../router.js";

const INCH_M = 0.0254;

const dialog = byId("marks");

async function showStored() {
  const { screen, problem } = await get("screen");
  const state = byId("screen-state");
  if (screen) say(state, `The screen is calibrated. It measures ${screen.width_m.toFixed(2)} × ${screen.height_m.toFixed(2)} m.`, "good");
  else say(state, problem ? `Not in use: ${problem}.` : "The screen is not calibrated yet.", "warn");
  byId("forget-screen").hidden = !(screen || problem);
  byId("diagonal").parentElement.hidden = isSimulated();
}

function showOutcome(text, tone) {
  say(byId("screen-outcome"), text, tone);
  byId("screen-outcome").hidden = !text;
}

function hint() {
  const unseen = latest.status?.gestures.point?.unseen ?? [];
  if (!isPresent()) return "The tracker sees nobody.";
  return unseen.length ? `The tracker does not see: ${listedPoints(unseen)}.` : "If the ring does not start to fill, lower your arm and point again.";
}

function showPrompt({ x, y, dwell, number, of, aside, must_step }) {
  setVariables(byId("mark"), { x, y, dwell });
  say(byId("mark-instruction"), `${must_step ? "Take a big step to one side, then point at the mark" : "Point at the mark, and hold still"}\n(${number} of ${of})`);
  say(byId("mark-hint"), hint());
  byId("finish-marks").hidden = !aside;
  if (!dialog.open) dialog.showModal();
}

/** The size of the whole display in metres, since the marks are shown in full screen. */
function screenSize() {
  if (isSimulated()) return { width_m: ASSUMED.width_m, height_m: ASSUMED.height_m };
  const pixel_m = (INCH_M * byId("diagonal").valueAsNumber) / Math.hypot(screen.width, screen.height);
  return { width_m: screen.width * pixel_m, height_m: screen.height * pixel_m };
}

async function followMarks(overwrite) {
  const cancelled = new AbortController();
  dialog.oncancel = byId("cancel-marks").onclick = () => cancelled.abort();
  // Esc leaves full screen without reaching the dialog, and in a window the marks are not where the fit expects them.
  document.onfullscreenchange = () => document.fullscreenElement || cancelled.abort();
  const asked = { ...screenSize(), two_places: byId("two-places").checked, overwrite };
  for await (const { prompt, fit } of lines(await post("screen", asked, cancelled.signal))) {
    if (prompt) showPrompt(prompt);
    else dialog.close();
    if (fit) return fit;
  }
  throw new Error("the daemon stopped answering");
}

async function calibrate() {
  // Asked now, since nobody is at the keyboard when the last mark is done.
  const overwrite = !byId("forget-screen").hidden;
  if (overwrite && !(await ask("There is a calibration already. Replace it?", { yes: "Replace it" }))) return;
  const wasFull = document.fullscreenElement !== null;
  showOutcome("", "");
  await document.documentElement.requestFullscreen?.().catch(() => {});
  try {
    const { miss_deg, distance_m } = await followMarks(overwrite);
    showOutcome(`From ${distance_m.toFixed(1)} m away, the points missed their marks by about ${miss_deg.toFixed(1)}°.`, "good");
  } catch (error) {
    // A stream that breaks off throws a TypeError.
    const reason = error instanceof TypeError ? "the daemon stopped answering" : error.message;
    if (error.name !== "AbortError") showOutcome(`Calibration stopped: ${reason}.`, "bad");
  }
  dialog.close();
  if (!wasFull && document.fullscreenElement) document.exitFullscreen();
}

async function forget() {
  if (!(await ask("Points will no longer carry a place on the screen.", { yes: "Forget it" }))) return;
  await post("screen/forget");
  showOutcome("", "");
}

/** A second click while the first is being dealt with does nothing. */
const oneAtATime = (action) => reporting(async (event) => {
  event.preventDefault();
  byId("screen-actions").disabled = true;
  try {
    await action();
    if (latest.status) await showStored();
  } finally {
    byId("screen-actions").disabled = false;
  }
});

export function startCalibration() {
  byId("screen-form").onsubmit = oneAtATime(calibrate);
  byId("forget-screen").onclick = oneAtATime(forget);
  byId("finish-marks").onclick = reporting(() => post("screen/finish"));
  const refresh = () => isShown("screen") && showStored().catch(() => {}); // The offline notice says why.
  byId("screen").addEventListener("enter", refresh);
  on("status", refresh);
}
