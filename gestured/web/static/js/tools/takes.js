// The saved takes, each as a picture that replays under the mouse or the keyboard's focus.

import { reporting } from "../api.js";
import { byId, element, say } from "../dom.js";
import { drawFigure, framing } from "../figure.js";
import { values } from "../format.js";

const LONGEST_REPLAY_S = 4;

/** `keep(name, kept)` stores a choice, and `counted(n)` is told how many takes of the gesture are kept. */
export function showTakes({ takes, points, folder }, keep, counted) {
  const count = () => counted(takes.filter((take) => take.kept && take.theta).length);
  say(byId("review-folder"), `They are saved in ${folder}.`);
  byId("takes").replaceChildren();
  for (const take of takes) {
    const box = element("input", { type: "checkbox", checked: take.kept });
    box.onchange = reporting(async () => {
      try {
        const kept = box.checked;
        await keep(take.name, kept);
        take.kept = kept;
      } finally {
        box.checked = take.kept;
        count();
      }
    });
    addCard(take, box, take.frames.map((rows) => named(rows, points)));
  }
  count();
}

function addCard({ name, theta, seconds }, box, frames) {
  const canvas = element("canvas");
  const title = element("span", { className: "check" }, box, theta ? values(theta) || "Take" : "Other movement");
  const card = element("label", { className: "card" }, canvas, title, element("small", {}, `${name} · ${seconds.toFixed(1)} s`));
  byId("takes").append(element("li", {}, card));
  const view = framing(frames);
  drawFigure(canvas, frames, view);
  card.onpointerenter = box.onfocus = () => {
    const began = performance.now();
    (function step() {
      const share = (performance.now() - began) / 1000 / Math.min(seconds, LONGEST_REPLAY_S);
      drawFigure(canvas, frames.slice(0, 1 + share * frames.length), view);
      if (share < 1) requestAnimationFrame(step);
    })();
  };
}

function named(rows, names) {
  const entries = rows.map((row, index) => [names[index], row.filter((value) => value !== null)]);
  return Object.fromEntries(entries.filter(([, point]) => point.length));
}
