// What guides a stranger: a curtain while there is no visitor, a menu of gestures, and a figure beside each demo.

import { byId, element, say, setVariables } from "./dom.js";
import { isPresent, isTracking, latest, on } from "./feed.js";
import { offerOf, offers, offersFor, PINCH } from "./offers.js";
import { showOn } from "./demonstrations.js";
import { onPinch } from "./shapes.js";

const CURTAINS = {
  starting: ["Just a moment", "The exhibit is starting."],
  broken: ["Out of order", "Sorry. Please try again later."],
  empty: ["Step up and play", "Stand here, and move your hands. There is nothing to touch."],
};

/** The menu's items, by their figures. */
let cards = new Map();
/** The figures that this visitor has copied. A first pinch can come before its item does. */
const copied = new Set();

function scene() {
  if (isTracking()) return isPresent() ? "visit" : "empty";
  return latest.status?.state === "starting" ? "starting" : "broken";
}

function drawCurtain() {
  const now = (document.body.dataset.scene = scene());
  const [title, hint] = CURTAINS[now] ?? ["", ""];
  say(byId("curtain-title"), title);
  say(byId("curtain-hint"), hint);
}

function card(offer) {
  const canvas = element("canvas", { ariaHidden: true });
  showOn(canvas, [offer]);
  return element("li", {}, canvas, element("b", {}, offer.title), element("span", {}, offer.effect));
}

function drawMenu() {
  const offered = offers();
  if (offered.map(({ figure }) => figure).join() !== [...cards.keys()].join()) {
    cards = new Map(offered.map((offer) => [offer.figure, cards.get(offer.figure) ?? card(offer)]));
    const columns = (aspect) => Math.min(Math.ceil(Math.sqrt(aspect * cards.size)), cards.size);
    setVariables(byId("menu"), { across: columns(1.3), upright: columns(0.8) }).replaceChildren(...cards.values());
    drawTicks();
  }
  const inView = Object.values(latest.status.gestures).some(({ enabled, active }) => enabled && active);
  say(byId("welcome-hint"), !offered.length ? "" : inView ? "Copy one of these." : "Lift your hands into view, and copy one of these.");
  showOn(byId("greeter"), offered);
}

function drawGuide() {
  const offered = offersFor(document.querySelector(".view:not([hidden])").id);
  byId("guide").hidden = !offered.length;
  showOn(byId("guide-figure"), offered);
}

const drawTicks = () => cards.forEach((item, figure) => item.classList.toggle("done", copied.has(figure)));

function tick({ figure }) {
  copied.add(figure);
  drawTicks();
}

export function startKiosk() {
  for (const topic of ["status", "visit"]) on(topic, drawCurtain);
  on("status", drawMenu);
  on("status", drawGuide);
  for (const view of document.querySelectorAll(".view")) view.addEventListener("enter", drawGuide);
  on("gesture", ({ gesture }) => tick(offerOf(gesture)));
  onPinch(() => tick(PINCH));
  on("visit", () => {
    copied.clear();
    drawTicks();
  });
}
