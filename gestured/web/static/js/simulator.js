// Directs the simulated person, and sets what they really did beside what was recognised.

import { get, perform, reporting } from "./api.js";
import { byId, element, say } from "./dom.js";
import { isSimulated, latest, on } from "./feed.js";
import { parameterName, quantity, spoken, values } from "./format.js";
import { onHolding } from "./holding.js";

const ROWS = 5;
const LATE_S = 1;
const HOLD_S = 3;
const REQUESTS = new Map([["everyday", "fidget"], ["show", "a shape"], ["carry", "pick an apple"]]);

/** Performances that may still be detected, each with the gestures that have `found` it. */
let pending = [];
/** The newest detection that was right, and its cell in the table. */
let hit = null;
/** A movement may have been taught under another name, and then a detection of either is right. */
let taughtFrom = new Map();
let gestureNames = "";

const isSame = (one, other) => one === other || (taughtFrom.get(one) ?? one) === (taughtFrom.get(other) ?? other);

async function followTeaching({ gestures, simulator }) {
  // A lesson's requests bear its name before there is such a gesture.
  const names = [...Object.keys(gestures), ...(simulator?.requests ?? [])].join();
  if (!isSimulated() || names === gestureNames) return;
  gestureNames = names;
  taughtFrom = new Map(Object.entries(await get("movements")));
}

export function offerMovements(repertoire, shapes) {
  const buttons = Object.entries(repertoire).map(([gesture, parameters], index) => {
    const sliders = parameters.map((parameter) => slider(parameter, request));
    const showSliders = () => byId("theta-sliders").replaceChildren(...sliders.map(({ label }) => label));
    function request() {
      const theta = Object.fromEntries(sliders.map(({ input }) => [input.name, input.valueAsNumber]));
      perform({ gesture, theta, hold_s: sliders.length ? HOLD_S : null });
    }
    if (index === 0) showSliders();
    return element("button", { onclick: () => (showSliders(), request()) }, spoken(gesture));
  });
  const fidget = element("button", { onclick: () => perform({ gesture: "everyday" }) }, "fidget");
  byId("movements").replaceChildren(...buttons, fidget, shapeList(shapes));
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

function showPlan({ simulator }) {
  if (!simulator) return;
  const [now, ...next] = simulator.requests.map((name) => REQUESTS.get(name) ?? spoken(name));
  byId("improvise").ariaPressed = simulator.auto;
  byId("pause").ariaPressed = !simulator.auto;
  const idle = simulator.auto ? "Improvising." : "Standing still until asked.";
  say(byId("requests"), now ? `Now: ${now}.${next.length ? ` Next: ${next.join(", ")}.` : ""}` : idle);
}

function addRow(performed, truth) {
  const outcome = element("td", {}, "…");
  byId("truths").prepend(element("tr", {}, element("td", {}, performed), element("td", {}, truth), outcome));
  byId("truths").children[ROWS]?.remove();
  return outcome;
}

function onTruth(truth) {
  pending.push({ ...truth, found: [], outcome: addRow(spoken(truth.gesture), values(truth.theta) || "–") });
}

function onDetection({ id, gesture }) {
  if (!isSimulated()) return;
  const match = pending.findLast((truth) => isSame(truth.gesture, gesture) && !truth.found.includes(gesture));
  match?.found.push(gesture);
  if (match) hit = { id, outcome: match.outcome };
  else say(addRow("–", "–"), spoken(gesture), "bad");
}

/** The table has the steady value of a held gesture, as the demos do, and not its first one. */
function showRecovered({ meant }) {
  if (meant.id === hit?.id) say(hit.outcome, values(meant.theta) || "detected", "good");
}

function markOverdue({ t }) {
  while (pending.length && t > pending[0].end + LATE_S) {
    const { gesture, found, outcome } = pending.shift();
    if (found.length) continue;
    const known = latest.status?.gestures[gesture];
    if (known?.enabled) say(outcome, "missed", "bad");
    else say(outcome, known ? "switched off" : "not taught yet", "warn");
  }
}

export function startSimulator() {
  byId("pause").onclick = () => perform({ auto: false });
  byId("improvise").onclick = () => perform({ auto: true });
  on("status", showPlan);
  on("status", reporting(followTeaching));
  on("truth", onTruth);
  on("gesture", onDetection);
  onHolding(showRecovered);
  on("frame", markOverdue);
  on("frames-stopped", () => (pending = []));
}
