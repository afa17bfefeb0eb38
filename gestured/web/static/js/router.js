// Which view is shown. With no #name in the address, the demo follows the visitor's gestures.

import { byId } from "./dom.js";
import { latest, on } from "./feed.js";

const SWIPES = ["left", "right", "up", "down"].map((way) => [`swipe_${way}`, "player"]);
const DEMO_FOR = new Map([["point", "point"], ["size", "fish"], ...SWIPES]);

const links = [...document.querySelectorAll("nav a")];
let followed = "point";

export const isShown = (view) => !byId(view).hidden;

export function route() {
  const chosen = links.find((link) => !link.hidden && `#${link.dataset.route}` === location.hash) ?? links[0];
  const shown = byId(chosen.dataset.route || followed);
  for (const link of links) {
    link.ariaCurrent = link === chosen ? "page" : null;
    link.classList.toggle("showing", link.dataset.route === shown.id);
  }
  for (const view of document.querySelectorAll(".view")) {
    if (view.hidden === (view !== shown)) continue;
    view.hidden = view !== shown;
    view.dispatchEvent(new Event(view.hidden ? "leave" : "enter"));
  }
  const kiosk = new URLSearchParams(location.search).has("kiosk") || document.fullscreenElement !== null;
  document.body.classList.toggle("kiosk", kiosk && shown.matches(".stage"));
}

function follow(demo) {
  followed = demo ?? followed;
  route();
}

/** A pinch by the hand that steers calls up the orchard, unless it is clicking on what it points at. */
function followPinch({ arm, shape }) {
  const steers = latest.cursor?.visible && latest.cursor.arm === arm;
  if (shape === "pinch" && steers && latest.hold?.released !== false) follow("orchard");
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen?.();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, dialog")) return;
  if (event.key.toLowerCase() === "f") toggleFullScreen();
  links.filter((link) => !link.hidden)[Number(event.key) - 1]?.click();
}

export function startRouter() {
  addEventListener("hashchange", route);
  addEventListener("keydown", onKey);
  document.addEventListener("fullscreenchange", route);
  byId("full-screen").onclick = toggleFullScreen;
  on("gesture", ({ gesture }) => follow(DEMO_FOR.get(gesture)));
  on("hand", followPinch);
  route();
}
