// The installer's view: why did that not fire?

import { post, reporting } from "../api.js";
import { byId, element, oncePerPaint, say, tile } from "../dom.js";
import { isTracking, latest, on } from "../feed.js";
import { drawCloseUp, hasFingers } from "../figure.js";
import { percent, spoken, values } from "../format.js";
import { isShown } from "../router.js";
import { onShape, SIDES } from "../shapes.js";
import { diagnose, faultsOf } from "./diagnosis.js";
import { drawPlan, isOutside } from "./plan.js";
import { startPreview } from "./preview.js";
import { allRows, listGestures, nearMiss, rowOf } from "./scores.js";
import { bindSetting } from "./setting.js";

const LOG_ROWS = 8;

const showSensitivity = bindSetting(byId("sensitivity"), "valueAsNumber", (value) => ["sensitivity", { value }]);
/** Each hand's last change of shape. */
const shapes = {};
let droppedBefore = Infinity;

const trackedPoints = () => latest.frame?.points ?? {};

/** Drawing that is skipped while the view is not shown. */
const painter = (draw) => oncePerPaint(() => isShown("live") && draw());

const drawCloseUps = painter(drawHands);
const draw = painter(() => {
  for (const row of allRows()) row.draw();
  drawPlan(byId("plan"), latest.status?.zone, trackedPoints());
});

function drawHands() {
  for (const side of SIDES) {
    const { shape = "none", confidence } = shapes[side] ?? {};
    drawCloseUp(byId(`${side}-hand`), trackedPoints(), side);
    if (shape !== "none") say(byId(`${side}-shape`), `${spoken(shape)} · ${percent(confidence)}`, "good");
    else say(byId(`${side}-shape`), hasFingers(trackedPoints(), side) ? "no shape" : "no fingers seen", "");
  }
}

function onStatus(status) {
  const { state, source, fps, delay_ms, max_delay_ms, dropped, restarts, sensitivity, zone } = status;
  const lostLately = allRows().flatMap((row) => row.lostLately);
  const signs = { dropping: dropped > droppedBefore, outsideZone: isOutside(zone, trackedPoints()), lostLately };
  const measured = (text) => (isTracking() ? text : "–");
  droppedBefore = dropped;
  say(byId("diagnosis"), ...diagnose(status, signs));
  say(byId("faults"), faultsOf(status).join("\n"));
  say(byId("zone-note"), zone ? "dashed: the interaction zone" : "no interaction zone is set");
  byId("vitals").replaceChildren(
    tile(`Device: ${source}`, state),
    tile("Frames a second", measured(fps.toFixed(0))),
    tile("Delay, mean", measured(`${delay_ms.toFixed(2)} ms`)),
    tile("Delay, longest", measured(`${max_delay_ms.toFixed(2)} ms`)),
    tile("Dropped frames", String(dropped)),
    tile("Capture restarts", String(restarts)),
  );
  listGestures(status);
  showSensitivity(status, sensitivity);
  say(byId("sensitivity-value"), sensitivity.toFixed(2));
  draw();
}

function onFramesStopped() {
  for (const row of allRows()) row.clear();
  draw();
}

function onDisconnected() {
  say(byId("diagnosis"), "The daemon is not answering. Is it running?", "bad");
  for (const value of byId("vitals").querySelectorAll("dd")) say(value, "–");
}

function onScores({ t, gestures, time }) {
  if (!isTracking()) return; // The last scores can follow the news that frames have stopped.
  for (const [gesture, score] of Object.entries(gestures)) {
    const peak = rowOf(gesture)?.add(t, score);
    if (peak) log(time, gesture, nearMiss(peak), "warn");
  }
  draw();
}

function onDetection({ gesture, theta, confidence, t, time }) {
  rowOf(gesture)?.fired(t);
  log(time, gesture, [values(theta), percent(confidence)].filter(Boolean).join(" · "), "good");
}

function log(time, gesture, text, tone) {
  const clock = new Date(1000 * time).toLocaleTimeString([], { hour12: false });
  const item = element("li", { title: text }, element("time", {}, clock), element("b", {}, spoken(gesture)), element("span", {}, text));
  item.dataset.tone = tone;
  byId("log").prepend(item);
  byId("log").children[LOG_ROWS]?.remove();
}

async function saveSnapshot() {
  const href = URL.createObjectURL(await (await post("snapshot")).blob());
  element("a", { href, download: `gestured-${new Date().toISOString().slice(0, 19).replaceAll(":", "")}.csv` }).click();
  URL.revokeObjectURL(href);
}

export function startLiveView() {
  byId("live").addEventListener("enter", () => (draw(), drawCloseUps()));
  byId("snapshot").onclick = reporting(saveSnapshot);
  on("status", onStatus);
  on("scores", onScores);
  on("gesture", onDetection);
  on("frames-stopped", onFramesStopped);
  on("visit", () => allRows().forEach((row) => row.forgetPerson()));
  on("disconnected", onDisconnected);
  on("frame", drawCloseUps);
  onShape((change) => (shapes[change.arm] = change));
  onShape(drawCloseUps);
  startPreview();
}
