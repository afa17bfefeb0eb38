// Directs the simulated person, and sets what they really did beside what was recognised.

import { perform } from "./api.js";
import { byId, element, say } from "./dom.js";
import { isSimulated, latest, on } from "./feed.js";
import { parameterName, quantity, spoken, values } from "./format.js";

const ROWS = 5;
const LATE_S = 1;
const HOLD_S = 3;

/** Performances that are neither detected nor overdue. */
let pending = [];

export function offerMovements(repertoire, shapes) {
  const buttons = Object.entries(repertoire).map(([gesture, parameters]) => {
    const sliders = parameters.map((parameter) => slider(parameter, () => button.click()));
    const choose = () => {
      for (const other of buttons) other.ariaPressed = other === button;
      if (sliders[0]?.label.isConnected !== true) byId("wishes").replaceChildren(...sliders.map(({ label }) => label));
    };
    const button = element("button", {}, spoken(gesture));
    button.onclick = () => {
      choose();
      const theta = Object.fromEntries(sliders.map(({ input }) => [input.name, input.valueAsNumber]));
      perform({ gesture, theta, hold_s: sliders.length ? HOLD_S : null });
    };
    if (gesture === "point") byId("wishes").replaceChildren(...sliders.map(({ label }) => label));
    return button;
  });
  byId("movements").replaceChildren(...buttons, shapeList(shapes));
}

function shapeList(shapes) {
  const options = shapes.map((shape) => new Option(spoken(shape), shape));
  const list = element("select", { ariaLabel: "Show a shape" }, new Option("a shape…", ""), ...options);
  list.onchange = () => {
    perform({ gesture: "show", shape: list.value, hold_s: HOLD_S });
    list.selectedIndex = 0;
  };
  return list;
}

function slider({ name, low, high }, onchange) {
  const input = element("input", { type: "range", name, min: low, max: high, step: high - low > 20 ? 1 : 0.01, onchange });
  const output = element("output", { ariaHidden: true });
  input.value = low + 0.65 * (high - low);
  input.oninput = () => say(output, quantity(name, input.valueAsNumber));
  input.oninput();
  return { input, label: element("label", { className: "slider" }, element("span", {}, parameterName(name)), input, output) };
}

function addRow(performed, truth) {
  const outcome = element("td", {}, "…");
  byId("truths").prepend(element("tr", {}, element("td", {}, performed), element("td", {}, truth), outcome));
  byId("truths").children[ROWS]?.remove();
  return outcome;
}

function onTruth(truth) {
  pending.push({ ...truth, outcome: addRow(spoken(truth.gesture), values(truth.theta) || "–") });
}

function onDetection({ gesture, theta }) {
  if (!isSimulated()) return;
  // A movement may have been taught under another name, and then its parameters tell.
  const names = Object.keys(theta).join();
  const match = pending.findLast((truth) => truth.gesture === gesture || (names && Object.keys(truth.theta).join() === names));
  pending = pending.filter((truth) => truth !== match);
  if (match) say(match.outcome, values(theta) || "detected", "good");
  else say(addRow("–", "–"), spoken(gesture), "bad");
}

function onFrame({ t }) {
  while (pending.length && t > pending[0].end + LATE_S) {
    const { gesture, outcome } = pending.shift();
    const known = latest.status?.gestures[gesture];
    if (known?.enabled) say(outcome, "missed", "bad");
    else say(outcome, known ? "switched off" : "not taught yet", "warn");
  }
}

export function startSimulator() {
  byId("fidget").onclick = () => perform({ gesture: "everyday" });
  byId("pause").onclick = () => perform({ auto: false });
  byId("improvise").onclick = () => perform({ auto: true });
  on("truth", onTruth);
  on("gesture", onDetection);
  on("frame", onFrame);
  on("disconnected", () => (pending = []));
}
