// The tracked person, and the last thing that they did.

import { byId, element, flash, oncePerPaint, say, setVariables } from "./dom.js";
import { isSimulated, isTracking, on } from "./feed.js";
import { drawFigure, framing } from "./figure.js";
import { namedValues, parameterName, percent, spoken } from "./format.js";
import { onHolding } from "./holding.js";

const CANVASES = ["figure", "mirror"];
const TRAIL_S = 0.6;
const FRAMING_S = 3; // The view follows the body over this long, so that it does not jitter with it.

let recent = [];

const draw = oncePerPaint(() => {
  const trail = recent.filter(({ t }) => t > recent.at(-1).t - TRAIL_S).map(({ points }) => points);
  const view = framing(recent.map(({ points }) => points));
  for (const canvas of CANVASES.map(byId)) if (canvas.checkVisibility()) drawFigure(canvas, trail, view);
});

function onFrame(frame) {
  const seen = Object.keys(frame.points).length > 0;
  if (!seen && !recent.length) return; // An empty room costs no drawing.
  recent = seen ? [...recent.filter(({ t }) => t < frame.t && t > frame.t - FRAMING_S), frame] : [];
  byId("nobody").hidden = seen;
  draw();
}

const showProgress = (progress) => setVariables(byId("under-way"), { progress });

function onDetection({ gesture, confidence, arm }) {
  say(byId("last-gesture"), spoken(gesture));
  say(byId("last-confidence"), `${arm === "both" ? "both arms" : `${arm} arm`} · ${percent(confidence)}`);
  flash(byId("last-gesture"), { color: "#5eead4" });
  showProgress(0);
}

function listGestures({ gestures }) {
  const usable = Object.entries(gestures).filter(([, gesture]) => gesture.enabled && gesture.active);
  byId("known").hidden = isSimulated() || !usable.length;
  byId("known-gestures").replaceChildren(...usable.map(([name, { parameters }]) =>
    element("li", {}, spoken(name), element("span", {}, parameters.map((p) => parameterName(p.name)).join(", ")))));
}

export function startPerson() {
  for (const id of CANVASES) new ResizeObserver(draw).observe(byId(id));
  on("frame", onFrame);
  on("status", () => isTracking() && say(byId("nobody"), "Nobody in view"));
  on("gesture", onDetection);
  onHolding(({ now }) => say(byId("last-theta"), namedValues(now.theta)));
  on("progress", ({ progress, cancelled }) => showProgress(cancelled ? 0 : progress));
  on("status", listGestures);
  on("frames-stopped", () => {
    onFrame({ points: {} });
    say(byId("nobody"), "No frames from the tracker");
    showProgress(0);
  });
}
