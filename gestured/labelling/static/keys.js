// The keyboard. One table serves both the keys and their list.

import { byId, element } from "../static/js/dom.js";
import { actions, always, label, relabel } from "./actions.js";
import { state } from "./state.js";

export const DIGITS = "1234567890";

const KEYS = {
  Move: [
    ["Play or pause", { Space: "play" }],
    ["One frame", { "←": "previousFrame", "→": "nextFrame" }],
    ["One second", { "Shift+←": "back", "Shift+→": "forward" }],
    ["The first or last frame", { Home: "first", End: "last" }],
    ["Slower or faster", { J: "slower", L: "faster" }],
    ["Zoom, as Ctrl and the wheel do", { "-": "zoomOut", "+": "zoomIn" }],
    ["Another recording", { PgUp: "previousFile", PgDn: "nextFile" }],
  ],
  Label: [
    ["Mark the start or the end", { I: "markStart", O: "markEnd" }],
    ["Mark the whole recording", { A: "markAll" }],
    ["Label what is marked, or else this moment", { "1…0": null }],
    ["Name a gesture", { G: "newGesture" }],
    ["The recording has other movement only", { B: "background" }],
    ["Drop the marks and the choice", { Esc: "cancel" }],
    ["Undo or redo", { "Ctrl+Z": "undo", "Ctrl+Y": "redo" }],
  ],
  Review: [
    ["The next or last miss or false alarm", { N: "nextFault", "Shift+N": "previousFault" }],
    ["Choose a label or proposal", { "↑": "previousItem", "↓": "nextItem" }],
    ["Replay it", { R: "replay" }],
    ["Accept a proposal", { Y: "accept" }],
    ["Reject it, or delete a label", { X: "remove", Del: "remove" }],
  ],
  "Change what is chosen": [
    ["Make it another gesture", { "Shift+1…0": null }],
    ["Move its start or end to the playhead", { "Shift+I": "moveStart", "Shift+O": "moveEnd" }],
    ["Type its parameters", { T: "editTheta" }],
  ],
};
const BOUND = Object.assign({ "?": "help", "=": "zoomIn", "Ctrl+Shift+Z": "redo" }, ...Object.values(KEYS).flat().map(([, keys]) => keys));
const NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", PageUp: "PgUp", PageDown: "PgDn", Escape: "Esc", Delete: "Del", Backspace: "Del" };
/** Holding a key down repeats only what moves. */
const REPEATING = /^(previous|next)(Frame|Item)|back$|forward|zoom/;

export function perform(name) {
  if (state.recording || name in always) actions[name]();
}

function press(event) {
  if (event.altKey || document.querySelector("dialog[open]") || event.target.matches("input:not(dialog *)")) return;
  if (event.key === " " && event.target.matches("button:focus-visible")) return;
  const control = event.ctrlKey || event.metaKey;
  // Digits are read by the key's position, since Shift and the keyboard's layout change what it types.
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  const key = NAMES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  const shift = event.shiftKey && !/^[?+=-]$/.test(key);
  const name = BOUND[`${control ? "Ctrl+" : ""}${shift ? "Shift+" : ""}${key}`];
  const gesture = digit && !control && !(name && key.length > 1) && state.recording && state.gestures[DIGITS.indexOf(digit)];
  if (!gesture && !name) return;
  event.preventDefault();
  if (event.repeat && (gesture || !REPEATING.test(name))) return;
  if (gesture) (event.shiftKey ? relabel : label)(gesture.name);
  else perform(name);
}

export function listenToKeys() {
  addEventListener("keydown", press);
  for (const [title, rows] of Object.entries(KEYS)) {
    const terms = rows.flatMap(([does, keys]) => [
      element("dt", {}, ...Object.keys(keys).map((key) => element("kbd", {}, key))),
      element("dd", {}, does),
    ]);
    byId("help").append(element("section", {}, element("h2", {}, title), element("dl", {}, ...terms)));
  }
}
