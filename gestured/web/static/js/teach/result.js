// How the training turned out, and whether the gesture can be used as things stand.

import { perform, post, reporting } from "../api.js";
import { byId, element, say, tile } from "../dom.js";
import { isSimulated, latest } from "../feed.js";
import { namedValues, percent } from "../format.js";

const isOn = (name) => latest.status?.gestures[name]?.enabled ?? false;
const items = (texts) => texts.map((text) => element("li", {}, text));

let shown = null;

export function showResult(saved) {
  const { lesson, result } = saved;
  showVerdict(saved);
  if (saved === shown) return;
  shown = saved;
  byId("figures").replaceChildren(...result.figures.map(({ name, value }) => tile(name, value)));
  byId("notes").replaceChildren(...items(result.notes));
  say(byId("tried"), "Try it now.", "");
  byId("try").hidden = !(isSimulated() && lesson.movement);
  byId("try").onclick = () => {
    const theta = lesson.parameters.map(({ name, low, high }) => [name, low + Math.random() * (high - low)]);
    perform({ gesture: lesson.movement, label: lesson.name, theta: Object.fromEntries(theta) });
  };
  byId("switch-on").onclick = reporting(() => post("enable", { gesture: lesson.name, on: true }));
}

/** What depends on the switches, which can change at any time. */
export function showVerdict({ lesson: { name }, result: { poor, advice, collisions } }) {
  if (!latest.status) return;
  const verdict = !isOn(name) ? "is trained, but switched off" : poor ? "is switched on, but is not reliable yet" : "is in use";
  say(byId("verdict"), `“${name}” ${verdict}`);
  byId("switch-on").hidden = isOn(name);
  byId("tried").hidden = !isOn(name);
  const warnings = [...advice, ...Object.keys(collisions).filter(isOn).map((other) => collisions[other])];
  if (byId("advice").textContent !== warnings.join("")) byId("advice").replaceChildren(...items(warnings));
}

export function showDetection({ theta, confidence }) {
  say(byId("tried"), `Detected: ${[namedValues(theta), `confidence ${percent(confidence)}`].filter(Boolean).join(" · ")}`, "good");
}
