// Planets under a cursor, which follows a held `point` or else a raised hand.

import { aimAt, positionOf } from "../aim.js";
import { canDirect, perform } from "../api.js";
import { byId, element, say, setVariables } from "../dom.js";
import { afterQuiet, latest, on } from "../feed.js";
import { clamp } from "../format.js";
import { onHolding } from "../holding.js";
import { captionOf } from "./caption.js";

const PLANETS = [
  ["Mercury", 0.1, 0.42, 8, "goes round the Sun in 88 days."],
  ["Venus", 0.19, 0.72, 12, "is the hottest planet, and spins backwards."],
  ["Earth", 0.31, 0.41, 14, "is where you are standing."],
  ["Mars", 0.41, 0.74, 10, "has a volcano over twice as high as Everest."],
  ["Jupiter", 0.55, 0.44, 23, "outweighs all the other planets together."],
  ["Saturn", 0.69, 0.72, 15, "is less dense than water."],
  ["Uranus", 0.78, 0.35, 12, "rolls along on its side."],
  ["Neptune", 0.9, 0.54, 12, "takes 165 years to go round the Sun."],
].map(([name, x, y, size, fact]) => ({ name, x, y, size, fact }));
const REACH = 0.2; // The nearest planet lights up from this far, as a share of the stage.
const AFTER_POINT_S = 1.5; // The hand cursor waits for this long, so that a lowered arm leaves its planet lit.
const LINGER_S = 5;

const cursor = byId("cursor");
const tell = captionOf(byId("point-fact"));
const clearLater = afterQuiet(LINGER_S, clear);
/** The last point's id, the planet that it meant, and when it was last heard of. */
let pointed = null;

/** The `favoured` planet counts as nearer, so that a caption does not flicker between two. */
function nearest({ x, y }, favoured) {
  const distance = (planet) => Math.hypot(planet.x - x, planet.y - y) * (planet === favoured ? 0.7 : 1);
  return PLANETS.filter((planet) => distance(planet) < REACH).sort((a, b) => distance(a) - distance(b))[0];
}

function mark(className, chosen) {
  for (const planet of PLANETS) planet.button.classList.toggle(className, planet === chosen);
}

const describe = (planet) => tell(planet && `${planet.name} ${planet.fact}`);
const isPointing = ({ t }) => pointed && Math.abs(t - pointed.t) < AFTER_POINT_S;

function followPoint({ now, meant, held }) {
  const planet = nearest(positionOf(meant), pointed?.id === meant.id && pointed.planet);
  pointed = { id: meant.id, planet, t: latest.frame?.t ?? now.t };
  const position = positionOf(now);
  draw({ ...position, dwell: held ? position.dwell : 0 }, held ? "held" : "", planet);
  // The cursor lights whatever it passes, but the caption is for where the arm came to rest.
  describe(planet);
  clearLater(pointed);
}

function followHand(hand) {
  if (isPointing(hand)) return;
  if (hand.visible) draw({ x: hand.x, y: hand.y, sd_x: 0, sd_y: 0, dwell: hand.progress }, "steering");
  else hideCursor();
  clearLater(hand);
}

/** The cursor leaves the stage if the point misses it. */
function draw({ x, y, sd_x, sd_y, dwell }, className, favoured) {
  setVariables(cursor, { x: clamp(x, -1, 2), y: clamp(y, -1, 2), "sd-x": Math.min(sd_x, 0.2), "sd-y": Math.min(sd_y, 0.2), dwell });
  Object.assign(cursor, { hidden: false, className });
  mark("lit", nearest({ x, y }, favoured));
}

/** While pointing, a click selects the planet in the caption. With no calibration, the click's own place may differ. */
function select(click) {
  const planet = isPointing(click) ? pointed.planet : nearest(click.screen);
  mark("selected", planet);
  describe(planet);
}

function hideCursor() {
  cursor.hidden = true;
  mark("lit", null);
}

function clear() {
  pointed = null;
  hideCursor();
  mark("selected", null);
}

function explain({ screen_calibrated }) {
  const selecting = `Rest on a planet to select it.${screen_calibrated ? "" : " The screen is not calibrated."}`;
  const directing = canDirect() ? " Click a planet to have the simulated person point at it." : "";
  say(byId("point-note"), `The ellipse is one standard deviation. ${selecting}${directing}`);
}

export function startPointing() {
  for (const planet of PLANETS) {
    const { name, x, y, size } = planet;
    const onclick = () => (canDirect() ? perform({ gesture: "point", theta: aimAt(planet), hold_s: 4 }) : describe(planet));
    planet.button = element("button", { className: `planet ${name.toLowerCase()}`, onclick }, element("i"), element("span", {}, name));
    byId("planets").append(setVariables(planet.button, { x, y, size }));
  }
  onHolding(followPoint, "point");
  on("cursor", followHand);
  on("select", select);
  on("status", explain);
  on("visit", clear);
}
