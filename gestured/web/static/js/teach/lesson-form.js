// The form that describes a gesture to be taught.

import { byId, element } from "../dom.js";
import { latest } from "../feed.js";
import { spoken, unitOf, UNITS, withoutUnit } from "../format.js";

const MOST_PARAMETERS = 4;

const rounded = (value) => Number(value.toPrecision(12));

function addParameter({ name = "_m", low, high } = {}) {
  const field = (label, properties) => element("label", {}, label, element("input", { required: true, ...properties }));
  const end = (label, value) => field(label, { type: "number", step: "any", value: value === undefined ? "" : rounded(value * unitOf(name).factor) });
  const unit = element("select", {}, ...UNITS.map(({ ending, label }) => new Option(label, ending)));
  unit.value = unitOf(name).ending;
  // A name may be typed as programs will see it, with its unit.
  const oninput = ({ target }) => (unit.value = unitOf(target.value.trim()).ending || unit.value);
  const onclick = () => {
    row.remove();
    limitParameters();
  };
  const row = element("div", { className: "row" },
    field("Quantity", { value: withoutUnit(name), placeholder: "width", maxLength: 60, spellcheck: false, oninput }),
    end("From", low), end("To", high), element("label", {}, "Unit", unit),
    element("button", { type: "button", className: "quiet", ariaLabel: "Remove this quantity", onclick }, "✕"));
  byId("parameters").append(row);
  limitParameters();
  return row;
}

function limitParameters() {
  byId("add-parameter").hidden = byId("parameters").children.length >= MOST_PARAMETERS;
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
    limitParameters();
  };
  choice.value = names.find((name) => !latest.status.gestures[name]) ?? names.at(-1);
  choice.onchange();
}

export function describedLesson() {
  const parameters = [...byId("parameters").children].map((row) => {
    const [name, low, high] = row.querySelectorAll("input");
    const ending = row.querySelector("select").value;
    const stored = (input) => rounded(input.valueAsNumber / unitOf(ending).factor);
    return { name: withoutUnit(name.value.trim()) + ending, low: stored(low), high: stored(high) };
  });
  const [takes, seconds] = ["lesson-takes", "lesson-seconds"].map((id) => byId(id).valueAsNumber);
  const movement = byId("movement-field").hidden ? null : byId("movement").value;
  return { name: byId("lesson-name").value.trim(), parameters, takes, seconds, movement, mirror: byId("lesson-mirror").checked };
}

export function startLessonForm() {
  byId("add-parameter").onclick = () => addParameter().querySelector("input").focus();
}
