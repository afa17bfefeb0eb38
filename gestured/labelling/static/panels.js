// The text around the recording: the header, the chosen item, and the lists of gestures and recordings.

import { byId, element, say, toast } from "../static/js/dom.js";
import { namedValues, percent } from "../static/js/format.js";
import { amend, label, parametersOf, relabel, setSubject, typedSubjects } from "./actions.js";
import { DIGITS } from "./keys.js";
import { open } from "./navigation.js";
import { change, isRow, lacksTheta, markedSpan, same, state, watch, watchAtOnce } from "./state.js";

const STATES = {
  new: ["Saving", ""],
  hit: ["Detected", "good"],
  miss: ["Missed", "warn"],
  unmodelled: ["No model yet", ""],
  other: ["Not a gesture", ""],
  paired: ["Matches a label", "good"],
  proposed: ["Proposed", "idea"],
  rejected: ["False alarm", "bad"],
};
/** As motion/names.py has it. Many scripts write vowels and tones as marks on a letter. */
const NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]*$/u;

const counted = (count, noun, plural = `${noun}s`) => `${count} ${count === 1 ? noun : plural}`;

function when(start, end) {
  const clock = (t) => state.recording.clock(t);
  return start === end ? `At ${clock(end)}` : `${clock(start)} to ${clock(end)} · ${(end - start).toFixed(2)} s`;
}

function showHeader() {
  const { unsaved, trouble, history, labelsName } = state;
  if (trouble) say(byId("saved"), unsaved ? `${counted(unsaved, "change")} not saved` : "Not saving", "bad");
  else say(byId("saved"), unsaved ? "Saving" : `Saved in ${labelsName}`, unsaved ? "warn" : "good");
  say(Object.assign(byId("offline"), { hidden: !trouble }), trouble);
  for (const way of ["undo", "redo"]) document.querySelector(`[data-does="${way}"]`).disabled = !history[way];
}

function showSubject() {
  const input = Object.assign(byId("subject"), { disabled: !state.recording });
  if (document.activeElement !== input) input.value = state.items.some(isRow) ? state.subject : (typedSubjects.get(state.file?.id) ?? "");
}

function showClock() {
  const { recording, t, playing, rate } = state;
  say(byId("now"), recording?.clock(t) ?? "");
  say(byId("length"), recording ? `/ ${recording.clock(recording.end)}` : "");
  say(byId("play"), playing ? "Pause" : "Play");
  say(byId("rate"), `${rate}×`);
  if (state.marked) showChosen();
}

function showTally() {
  const count = (wanted) => state.items.filter((item) => item.state === wanted).length;
  const parts = [[count("miss"), "miss", "misses"], [count("proposed"), "proposal"], [count("rejected"), "false alarm"]];
  parts.push([state.items.filter(lacksTheta).length, "lacks θ", "lack θ"]);
  say(byId("tally"), parts.filter(([number]) => number).map((part) => counted(...part)).join(" · "));
}

function showChosen() {
  const { chosen, marked } = state;
  const [words, tone] = STATES[chosen?.state] ?? ["", ""];
  say(Object.assign(byId("chosen-state"), { hidden: !chosen }), words, tone);
  say(byId("chosen-name"), chosen ? chosen.gesture || "Other movement" : marked ? "Marked" : "Mark a gesture");
  let text = "Press I where it starts and O where it ends, then its number. Or drag across the Labels lane.\n\nA number alone marks the moment at which it should fire.";
  if (marked) text = `${when(...markedSpan())}\n\nPress a gesture’s number, or G for a new one.`;
  if (chosen) text = when(chosen.start, chosen.end);
  if (chosen && !isRow(chosen)) text += `\n${[`confidence ${percent(chosen.confidence)}`, namedValues(chosen.theta)].join("\n")}`;
  say(byId("chosen-text"), text);
  byId("chosen-actions").hidden = !chosen;
  byId("accept").hidden = !["proposed", "rejected"].includes(chosen?.state);
  byId("remove").hidden = !(chosen && (isRow(chosen) || chosen.state === "proposed"));
  say(byId("remove-text"), chosen && isRow(chosen) ? "Delete" : "Reject");
  showTheta();
}

let fieldsFor = { item: null, names: "" };

/** The fields stay as they are while they are the same label's, so that typing is not disturbed. */
function showTheta() {
  const { chosen } = state;
  const names = chosen && isRow(chosen) ? [...new Set([...parametersOf(chosen.gesture), ...Object.keys(chosen.theta)])] : [];
  if (!same(fieldsFor.item, chosen) || fieldsFor.names !== names.toSorted().join()) {
    fieldsFor = { item: chosen, names: names.toSorted().join() };
    const field = (name) => element("input", { name, inputMode: "decimal", autocomplete: "off", placeholder: "empty" });
    byId("theta").replaceChildren(...names.map((name) => element("label", { className: "field" }, name, field(name))));
  }
  for (const input of byId("theta").querySelectorAll("input")) {
    if (document.activeElement !== input) input.value = chosen.theta[input.name] ?? "";
  }
}

/** False if the field does not hold a number. */
function saveTheta(input) {
  const text = input.value.trim().replace(",", ".").replace("−", "-");
  const value = text ? Number(text) : null;
  if (text && !Number.isFinite(value)) {
    toast(`${input.name} must be a number, such as 0.45.`);
    return false;
  }
  if (same(fieldsFor.item, state.chosen) && value !== (state.chosen.theta[input.name] ?? null)) amend({ theta: { [input.name]: value } });
  return true;
}

function pressInTheta({ key, target }) {
  const inputs = [...byId("theta").querySelectorAll("input")];
  if (key === "Escape") target.value = state.chosen.theta[target.name] ?? "";
  else if (key !== "Enter" || !saveTheta(target)) return;
  const next = key === "Enter" && inputs[inputs.indexOf(target) + 1];
  if (next) next.select();
  else target.blur();
}

function showGestures() {
  const rows = state.gestures.map(({ name, parameters, labels }, index) => {
    const title = element("span", {}, name, element("small", {}, parameters.join(", ")));
    const button = element("button", {}, element("kbd", {}, DIGITS[index] ?? ""), title, element("small", {}, labels ? String(labels) : ""));
    // A click relabels the chosen item if the playhead is on it, and otherwise adds a label.
    button.onclick = () => state.recording && (state.chosen && isNear(state.chosen) ? relabel : label)(name);
    return element("li", {}, button);
  });
  byId("gestures").replaceChildren(...rows);
  byId("known").replaceChildren(...state.gestures.map(({ name }) => element("option", { value: name })));
}

const isNear = ({ start, end }) => start - 0.05 <= state.t && state.t <= end + 0.05;

function nameGesture(event) {
  event.preventDefault();
  const typed = byId("new-name").value.normalize().trim().replace(/\s+/g, "_");
  const parameters = byId("new-parameters").value.normalize().split(/[\s,;]+/).filter(Boolean);
  const wrong = [typed, ...parameters].find((name) => !NAME.test(name));
  if (wrong !== undefined) return toast(`“${wrong}” cannot be a name. Use only letters, digits, _ and -.`);
  const gestures = [...state.gestures];
  const [old = { name: typed, parameters: [], labels: 0 }] = gestures.filter(({ name }) => name.toLowerCase() === typed.toLowerCase());
  const gesture = { ...old, parameters: [...new Set([...old.parameters, ...parameters])], named: true };
  // A new one goes after the last that is in use, so it gets a number key and takes none that has been learnt.
  if (gestures.includes(old)) gestures[gestures.indexOf(old)] = gesture;
  else gestures.splice(gestures.findLastIndex(({ labels, named }) => labels || named) + 1, 0, gesture);
  byId("naming").close();
  change({ gestures });
  if (state.marked) label(gesture.name);
  else if (state.chosen && isNear(state.chosen)) relabel(gesture.name);
}

function showFiles() {
  const { files, file, counts } = state;
  if (!byId("files").children.length) {
    const row = (each) => element("button", { onclick: () => open(each), title: each.name }, element("span", {}, each.name), element("small"));
    byId("files").append(...files.map((each) => element("li", {}, row(each))));
  }
  files.forEach((each, index) => {
    const button = byId("files").children[index].firstChild;
    say(button.lastChild, each.id in counts ? String(counts[each.id] || "no gesture") : "");
    if (each === file && button.ariaCurrent !== "true") button.closest("ul").scrollTop = button.offsetTop - button.closest("ul").offsetTop - 2 * button.offsetHeight;
    button.ariaCurrent = each === file ? "true" : null;
  });
  say(byId("progress"), `${Object.keys(counts).length} of ${files.length} labelled`);
  say(byId("title"), file.name);
  document.title = `${file.name} · gestured label`;
}

export function showPanels() {
  watchAtOnce(["unsaved", "trouble", "history", "labelsName"], showHeader);
  watchAtOnce(["chosen", "marked", "gestures"], showChosen);
  watch(["subject", "recording"], showSubject);
  watch(["t", "playing", "rate", "recording"], showClock);
  watch(["items"], showTally);
  watch(["gestures"], showGestures);
  watch(["file", "counts"], showFiles);
  byId("subject").onchange = ({ target }) => setSubject(target.value.trim());
  byId("subject").onkeydown = ({ key, target }) => ["Enter", "Escape"].includes(key) && target.blur();
  byId("theta").onkeydown = pressInTheta;
  byId("theta").onchange = ({ target }) => saveTheta(target);
  byId("chosen").onsubmit = (event) => event.preventDefault();
  byId("naming-form").onsubmit = nameGesture;
  byId("naming-cancel").onclick = () => byId("naming").close();
}
