// Each hand close up, with its settled shape.

import { byId, say } from "../dom.js";
import { latest } from "../feed.js";
import { drawCloseUp, hasFingers } from "../figure.js";
import { percent, spoken } from "../format.js";
import { SIDES } from "../shapes.js";

const shapes = {};

export function noteShape(change) {
  shapes[change.arm] = change;
}

export function drawHands() {
  const points = latest.frame?.points ?? {};
  for (const side of SIDES) {
    const { shape = "none", confidence } = shapes[side] ?? {};
    drawCloseUp(byId(`${side}-hand`), points, side);
    if (shape !== "none") say(byId(`${side}-shape`), `${spoken(shape)} · ${percent(confidence)}`, "good");
    else say(byId(`${side}-shape`), hasFingers(points, side) ? "no shape" : "no fingers seen", "");
  }
}
