// What a visitor can do just now: the gestures that are on, each with its words, its figure and its demo.

import { latest, on } from "./feed.js";
import { hasFingers } from "./figure.js";
import { capitalised, spoken } from "./format.js";

const BUNDLED = new Map([
  ["point", { title: "Point", effect: "at a planet", demo: "point" }],
  ["size", { title: "Show a size", effect: "for a fish", demo: "fish" }],
  ["swipe_left", { title: "Swipe left", effect: "previous tune", demo: "player" }],
  ["swipe_right", { title: "Swipe right", effect: "next tune", demo: "player" }],
  ["swipe_up", { title: "Swipe up", effect: "louder", demo: "player" }],
  ["swipe_down", { title: "Swipe down", effect: "softer", demo: "player" }],
  ["wave", { title: "Wave", effect: "for this menu" }],
]);
export const PINCH = { title: "Pinch", effect: "to pick apples", demo: "orchard", figure: "pinch" };

// Pinching takes a cursor and fingers, so it is offered once a hand has steered with its fingers in view.
let canPinch = false;
on("cursor", ({ arm }) => (canPinch ||= hasFingers(latest.frame?.points ?? {}, arm)));
on("disconnected", () => (canPinch = false));

export function offerOf(gesture) {
  const words = BUNDLED.get(gesture) ?? { title: capitalised(spoken(gesture)), effect: "" };
  return { ...words, gesture, figure: `gestures/${encodeURIComponent(gesture)}` };
}

/** A hand that is out of view may be raised, but a source that lacks depth will never have it. */
const isPossible = ({ enabled, missing }) => enabled && !missing.some((point) => point.endsWith(".z"));

export function offers() {
  const gestures = new Map(Object.entries(latest.status?.gestures ?? {}));
  const names = [...new Set([...BUNDLED.keys(), ...gestures.keys()])];
  const possible = names.filter((name) => gestures.has(name) && isPossible(gestures.get(name)));
  return [...possible.map(offerOf), ...(canPinch ? [PINCH] : [])];
}

export const offersFor = (demo) => (demo === PINCH.demo ? [PINCH] : offers().filter((offer) => offer.demo === demo));
