// The form that describes a gesture to be taught.

import { byId, element } from "../dom.js";
import { latest } from "../feed.js";
import { spoken } from "../format.js";

function addParameter({ name = "", low = 0, high = 1 } = {}) {
  const field = (label, properties) => element("label", {}, label, element("input", { required: true, ...properties }));
  const row = element("div", { className: "row" },
    field("Parameter", { value: name, placeholder: "width_m", maxLength: 64, spellcheck: false }),
    field("From", { type: "number", step: "any", value: low }),
    field("To", { type: "number", step: "any", value: high }),
    element("button", { type: "button", className: "quiet", onclick: () => row.remove() }, "Remove"));
  byId("parameters").append(row);
  return row;
}

/** With the simulator, only what it can perform can be taught, so choosing a movement fills in the form. */
export function offerRepertoire(repertoire) {
  const choice = byId("movement");
  byId("movement-field").hidden = !repertoire;
  if (!repertoire || choice.length) return;
  const names = Object.keys(repertoire);
  choice.append(...names.map((name) => new Option(spoken(name), name)));
  choice.onchange = () => {
    byId("lesson-name").value = choice.value;
    byId("parameters").replaceChildren();
    repertoire[choice.value].forEach(addParameter);
  };
  choice.value = names.find((name) => !latest.status.gestures[name]) ?? names.at(-1);
  choice.onchange();
}

export function describedLesson() {
  const parameters = [...byId("parameters").children].map((row) => {
    const [name, low, high] = row.querySelectorAll("input");
    return { name: name.value.trim(), low: low.valueAsNumber, high: high.valueAsNumber };
  });
  const [takes, seconds] = ["lesson-takes", "lesson-seconds"].map((id) => byId(id).valueAsNumber);
  return { name: byId("lesson-name").value.trim(), parameters, takes, seconds, mirror: byId("lesson-mirror").checked };
}

export function startLessonForm() {
  byId("add-parameter").onclick = () => addParameter().querySelector("input").focus();
}
