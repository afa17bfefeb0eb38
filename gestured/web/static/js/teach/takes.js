// The saved takes, each as a picture that replays when it is pointed at or pressed.

import { byId, element, say } from "../dom.js";
import { drawCloseUp, drawFigure, framing, hasFingers } from "../figure.js";
import { values } from "../format.js";
import { SIDES } from "../shapes.js";

const LONGEST_REPLAY_S = 4;

let shown = "";
let sizes = null;

/** `keep(name, kept)` stores a choice. The cards stay while only the ticks change, and so does the focus. */
export function showTakes({ takes, points, folder }, keep) {
  const drawn = JSON.stringify([folder, takes.map(({ kept, ...take }) => take)]);
  if (drawn !== shown) {
    shown = drawn;
    say(byId("review-folder"), `Saved in ${folder}`);
    sizes?.disconnect();
    sizes = new ResizeObserver((resized) => resized.forEach(({ target }) => target.draw()));
    byId("takes").replaceChildren(...takes.map((take) => card(take, take.frames.map((rows) => named(rows, points)), keep)));
  }
  byId("takes").querySelectorAll("input").forEach((box, index) => (box.checked = takes[index].kept));
}

function card({ name, theta, seconds }, frames, keep) {
  const title = theta ? `Take ${Number(name.match(/\d+/)) || name}` : "Other movement";
  const box = element("input", { type: "checkbox", ariaLabel: `Keep ${title}`, onchange: () => keep(name, box.checked) });
  const details = values(theta ?? {}) || `${seconds.toFixed(1)} s`;
  const label = element("label", { className: "check" }, box, element("span", {}, title, element("small", {}, details)));
  return element("li", { className: "card" }, picture(frames, Math.min(seconds, LONGEST_REPLAY_S), Boolean(theta), title), label);
}

/** The body with the wrists' paths, and close up, each hand whose fingers are seen at the end. */
function picture(frames, seconds, withHands, title) {
  const [body, view] = [element("canvas"), framing(frames)];
  const hands = SIDES.filter((side) => withHands && hasFingers(frames.at(-1) ?? {}, side)).map((side) => element("canvas", { className: side }));
  const draw = (share = 1) => {
    const played = frames.slice(0, 1 + share * frames.length);
    drawFigure(body, played, view);
    for (const hand of hands) drawCloseUp(hand, played.at(-1), hand.className);
  };
  const replay = () => {
    const began = performance.now();
    (function step() {
      const share = (performance.now() - began) / 1000 / seconds;
      draw(share);
      if (share < 1) requestAnimationFrame(step);
    })();
  };
  const button = element("button", { ariaLabel: `Replay ${title}`, onclick: replay, onpointerenter: replay, draw }, body, ...hands);
  sizes.observe(button);
  return button;
}

function named(rows, names) {
  const entries = rows.map((row, index) => [names[index], row.filter((value) => value !== null)]);
  return Object.fromEntries(entries.filter(([, point]) => point.length));
}
