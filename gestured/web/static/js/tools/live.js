// The installer's view: why did that not fire?

import { post, reporting } from "../api.js";
import { byId, element, oncePerPaint, say, tile } from "../dom.js";
import { latest, on } from "../feed.js";
import { percent, spoken, values } from "../format.js";
import { isShown } from "../router.js";
import { onShape } from "../shapes.js";
import { diagnose } from "./diagnosis.js";
import { drawHands, noteShape } from "./hands.js";
import { drawPlan, isOutside } from "./plan.js";
import { startPreview } from "./preview.js";
import { drawScores, listGestures, nearMiss, rowOf } from "./scores.js";

const LOG_ROWS = 8;

let droppedBefore = Infinity;

const trackedPoints = () => latest.frame?.points ?? {};

const draw = oncePerPaint(() => {
  drawScores();
  drawPlan(byId("plan"), latest.status?.zone, trackedPoints());
});

const drawCloseUps = oncePerPaint(() => isShown("live") && drawHands());

function onStatus(status) {
  const { state, source, fps, delay_ms, max_delay_ms, dropped, restarts, sensitivity, zone } = status;
  const signs = { dropping: dropped > droppedBefore, outsideZone: isOutside(zone, trackedPoints()) };
  droppedBefore = dropped;
  say(byId("diagnosis"), ...diagnose(status, signs));
  say(byId("zone-note"), zone ? "dashed: the interaction zone" : "no interaction zone is set");
  byId("vitals").replaceChildren(
    tile(`Device: ${source}`, state),
    tile("Frames a second", fps.toFixed(0)),
    tile("Delay, mean", `${delay_ms.toFixed(2)} ms`),
    tile("Delay, longest", `${max_delay_ms.toFixed(2)} ms`),
    tile("Dropped frames", String(dropped)),
    tile("Capture restarts", String(restarts)),
  );
  listGestures(status.gestures, !byId("sensitivity").closest("[data-needs]").hidden);
  if (!byId("sensitivity").matches(":active")) byId("sensitivity").value = sensitivity;
  say(byId("sensitivity-value"), sensitivity.toFixed(2));
}

function onScores({ t, gestures, time }) {
  for (const [gesture, score] of Object.entries(gestures)) {
    const peak = rowOf(gesture)?.add(t, score);
    if (peak) log(time, gesture, nearMiss(peak), "warn");
  }
  if (isShown("live")) draw();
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
  byId("sensitivity").onchange = reporting(({ target }) => post("sensitivity", { value: target.valueAsNumber }));
  byId("snapshot").onclick = reporting(saveSnapshot);
  on("status", onStatus);
  on("scores", onScores);
  on("gesture", onDetection);
  on("disconnected", () => say(byId("diagnosis"), "The daemon is not answering. Is it running?", "bad"));
  on("frame", drawCloseUps);
  onShape(noteShape);
  onShape(drawCloseUps);
  startPreview();
}
