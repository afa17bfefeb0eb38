// The list of gestures and their takes. The daemon asks before each change.

import { byId, element } from "../dom.js";
import { latest } from "../feed.js";
import { sentence } from "../format.js";
import { pathOf, pressing, request } from "./requests.js";

let shown = "";

/** `review(name)` opens a gesture's takes. */
export function showGestures(gestures, review) {
  const off = gestures.map(({ name }) => latest.status?.gestures[name]?.enabled === false);
  const drawn = JSON.stringify([gestures, off]);
  if (drawn === shown) return;
  shown = drawn;
  const rows = gestures.map((gesture, index) => row(gesture, off[index], review));
  const isOwn = (index) => gestures[index].kind !== "bundled" || gestures[index].takes;
  byId("gesture-list").replaceChildren(...rows.filter((_, i) => isOwn(i)), ...rows.filter((_, i) => !isOwn(i)));
}

function row({ name, kind, problem, removable, restores, takes, set_aside }, off, review) {
  const state = element("small", {}, off ? `${kind}, switched off` : kind);
  state.dataset.tone = problem ? "bad" : off ? "warn" : "";
  const model = line([element("b", {}, name), " ", state], [
    restores && change(restores === "bundled" && removable ? "Restore bundled" : "Restore", "gestures", name, "restore"),
    removable && change("Remove", "gestures", name, "remove"),
  ]);
  const lines = [
    problem && line([sentence(problem)], []),
    takes && line([sentence(takes.summary)], [
      button("Review", name, () => review(name)),
      change(takes.empty ? "Clear" : "Set aside", "lessons", name, "clear"),
    ]),
    ...set_aside.map(({ folder, summary }) => line([`Set aside as ${folder}: ${summary}.`], [change("Bring back", "lessons", folder, "bring-back")])),
  ];
  return element("li", {}, model, ...lines.filter(Boolean));
}

const line = (text, buttons) => element("div", {}, element("p", {}, ...text), element("div", { className: "chips" }, ...buttons.filter(Boolean)));

const button = (label, name, onclick) => element("button", { className: "quiet", ariaLabel: `${label} ${name}`, onclick }, label);

const change = (label, kind, name, action) => button(label, name, pressing(() => request(pathOf(kind, name, action))));
