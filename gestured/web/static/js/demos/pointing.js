import { aimAt, positionOf } from "../aim.js";
import { perform } from "../api.js";
import { byId, element, say, setVariables } from "../dom.js";
import { isSimulated, latest, on } from "../feed.js";
import { clamp } from "../format.js";
import { onHolding } from "../holding.js";

const PLANETS = [
  ["Mercury", 0.1, 0.42, 8, "goes round the Sun in 88 days."],
  ["Venus", 0.19, 0.72, 12, "is the hottest planet, and spins backwards."],
  ["Earth", 0.31, 0.41, 14, "is where you are standing."],
  ["Mars", 0.41, 0.74, 10, "has a volcano over twice as high as Everest."],
  ["Jupiter", 0.55, 0.44, 23, "outweighs all the other planets together."],
  ["Saturn", 0.69, 0.75, 15, "is less dense than water."],
  ["Uranus", 0.79, 0.31, 12, "rolls along on its side."],
  ["Neptune", 0.9, 0.56, 12, "takes 165 years to go round the Sun."],
].map(([name, x, y, size, fact]) => ({ name, x, y, size, fact }));
const REACH = 0.2; // The nearest planet lights up from this far, as a share of the stage.
const AFTER_POINT_S = 1.5; // The hand cursor waits for this long, so that a lowered arm leaves its planet lit.

let shown = null;
let pointed_t = -Infinity;

function nearest({ x, y }) {
  const distance = (planet) => Math.hypot(planet.x - x, planet.y - y);
  return PLANETS.filter((planet) => distance(planet) < REACH).sort((a, b) => distance(a) - distance(b))[0];
}

function mark(className, chosen) {
  for (const planet of PLANETS) planet.button.classList.toggle(className, planet === chosen);
}

function light(planet) {
  mark("lit", planet);
  if (planet) say(byId("point-fact"), `${planet.name} ${planet.fact}`);
}

function followPoint(message, held) {
  const position = positionOf(message);
  pointed_t = message.t;
  draw({ ...position, dwell: held ? position.dwell : 0 }, held ? "held" : "");
}

function followHand({ x, y, progress, visible, t }) {
  if (Math.abs(t - pointed_t) > AFTER_POINT_S) draw({ x, y, sd_x: 0, sd_y: 0, dwell: progress }, visible ? "steering" : "");
}

function draw(position, className) {
  const { x, y, sd_x, sd_y, dwell } = (shown = position);
  setVariables(byId("cursor"), { x: clamp(x, 0, 1), y: clamp(y, 0, 1), "sd-x": Math.min(sd_x, 0.2), "sd-y": Math.min(sd_y, 0.2), dwell });
  Object.assign(byId("cursor"), { hidden: false, className });
  light(nearest(position));
}

/** With no calibration a selection has the hand cursor's place, while a point is drawn on the assumed screen. */
function select({ screen }) {
  mark("selected", nearest(latest.status?.screen_calibrated ? screen : (shown ?? screen)));
}

function explain({ screen_calibrated }) {
  const selecting = `Rest on a planet to select it.${screen_calibrated ? "" : " The screen is not calibrated."}`;
  const directing = isSimulated() ? " Click a planet to have the simulated person point at it." : "";
  say(byId("point-note"), `The ellipse is one standard deviation. ${selecting}${directing}`);
}

export function startPointing() {
  for (const planet of PLANETS) {
    const { name, x, y, size } = planet;
    const onclick = () => (isSimulated() ? perform({ gesture: "point", theta: aimAt(planet), hold_s: 4 }) : light(planet));
    planet.button = element("button", { className: `planet ${name.toLowerCase()}`, onclick }, element("i"), element("span", {}, name));
    byId("planets").append(setVariables(planet.button, { x, y, size }));
  }
  onHolding(followPoint, "point");
  on("cursor", followHand);
  on("select", select);
  on("status", explain);
}
