// Which view is shown. With no #name in the address, the page follows the visitor from the menu to the demos.

import { byId } from "./dom.js";
import { afterQuiet, on } from "./feed.js";
import { offerOf, offersFor, PINCH } from "./offers.js";
import { onPinch } from "./shapes.js";

const MENU = "welcome";
const BACK_TO_MENU_S = 10;

/** With ?kiosk there are only the visitor's views, and no key does anything. */
export const isKiosk = new URLSearchParams(location.search).has("kiosk");
const links = [...document.querySelectorAll("nav a")];
let followed = MENU;
let picking = false;

export const isShown = (view) => !byId(view).hidden;

/** On a kiosk, only a demo with a gesture that is switched on can be opened. */
const isOpen = (link) => !link.hidden && (!isKiosk || offersFor(link.dataset.route).length > 0);

export function route() {
  const chosen = links.find((link) => link.hash === location.hash && isOpen(link)) ?? links[0];
  const shown = byId(chosen.dataset.route || followed);
  for (const link of links) {
    link.ariaCurrent = link === chosen ? "page" : null;
    link.classList.toggle("showing", link.dataset.route === shown.id);
  }
  const changed = [...document.querySelectorAll(".view")].filter((view) => view.hidden === (view === shown));
  for (const view of changed) view.hidden = view !== shown;
  for (const view of changed) view.dispatchEvent(new Event(view.hidden ? "leave" : "enter"));
  document.body.classList.toggle("kiosk", (isKiosk || document.fullscreenElement !== null) && shown.matches(".stage"));
}

function follow(view) {
  followed = view;
  route();
}

function followVisitor() {
  const stay = afterQuiet(BACK_TO_MENU_S, () => follow(MENU));
  for (const topic of ["gesture", "hold", "cursor"]) on(topic, stay);
  // Reaching for an apple can look like a gesture, so the orchard stays until that hand is lowered.
  on("gesture", ({ gesture }) => picking || follow(offerOf(gesture).demo ?? MENU));
  on("cursor", ({ visible }) => (picking &&= visible));
  onPinch(() => {
    picking = true;
    follow(PINCH.demo);
  });
  on("visit", () => {
    picking = false;
    follow(MENU);
  });
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen?.();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, dialog")) return;
  if (event.key.toLowerCase() === "f") toggleFullScreen();
  const link = links[Number(event.key) - 1];
  if (link && !link.hidden) link.click();
}

export function startRouter() {
  addEventListener("hashchange", route);
  document.addEventListener("fullscreenchange", route);
  if (isKiosk) addEventListener("contextmenu", (event) => event.preventDefault());
  else addEventListener("keydown", onKey);
  byId("full-screen").onclick = toggleFullScreen;
  on("status", route);
  followVisitor();
  route();
}
