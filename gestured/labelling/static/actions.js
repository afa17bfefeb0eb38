// Everything that a key or a button does.

import { byId, toast } from "../static/js/dom.js";
import { clamp } from "../static/js/format.js";
import { nearest, neighbour, open, pause, play, replay, seek, visit, zoom } from "./navigation.js";
import { cellsOf, edit, revert } from "./saving.js";
import { change, isFault, isRow, markedSpan, state } from "./state.js";

const RATES = [0.1, 0.25, 0.5, 1, 2, 4, 8];

const rounded = (t) => Number(t.toFixed(3));
const stepRate = (way) => change({ rate: RATES[clamp(RATES.indexOf(state.rate) + way, 0, RATES.length - 1)] });

export const parametersOf = (name) => state.gestures.find((each) => each.name.toLowerCase() === name.toLowerCase())?.parameters ?? [];

/** By id, subjects that were typed for recordings that have no row yet to hold them. */
export const typedSubjects = new Map();

function addRow(fields) {
  const typed = typedSubjects.get(state.recording.id);
  return edit((labels) => [{ fields: { ...fields, subject: labels.rows.length ? null : typed } }]);
}

function addLabel(gesture, span, theta = {}) {
  const [start, end] = span.map(rounded);
  addRow({ gesture, span: [start, end], theta });
  change({ chosen: { gesture, start, end, theta, state: "new" }, marked: null });
}

/** Writes `fields` into the chosen row. */
export function amend(fields) {
  const old = state.chosen;
  const [start, end] = fields.span?.map(rounded) ?? [old.start, old.end];
  edit((labels) => [{ old: cellsOf(labels, old), fields: fields.span ? { ...fields, span: [start, end] } : fields }]);
  const theta = Object.fromEntries(Object.entries({ ...old.theta, ...fields.theta }).filter(([, value]) => value !== null));
  change({ chosen: { ...old, start, end, theta, gesture: fields.gesture ?? old.gesture } });
}

function askForTheta() {
  const empty = [...byId("theta").querySelectorAll("input")].find((input) => !input.value);
  if (!empty) return;
  pause();
  empty.focus();
}

/** Labels the marked stretch or, with none, the moment at the playhead. */
export function label(gesture) {
  addLabel(gesture, markedSpan() ?? [state.t, state.t]);
  askForTheta();
}

/** Makes the chosen label or proposal this gesture. Values of parameters that it lacks are dropped. */
export function relabel(gesture) {
  const { chosen } = state;
  if (!chosen || chosen.state === "paired") return;
  const lacked = Object.keys(chosen.theta).filter((name) => !parametersOf(gesture).includes(name));
  if (isRow(chosen)) amend({ gesture, theta: Object.fromEntries(lacked.map((name) => [name, null])) });
  else addLabel(gesture, [chosen.start, chosen.end]);
  askForTheta();
}

export function setSubject(subject) {
  typedSubjects.set(state.recording.id, subject);
  edit((labels) => (labels.subject === subject ? [] : labels.rows.map((row) => ({ old: row.cells, fields: { subject } }))));
}

/** Applies `decide` to the chosen proposal and moves to the next at once, so that a quick next key applies to that. */
function decideProposal(decide) {
  const [proposal, next] = [state.chosen, nearest(1, (item) => item.state === "proposed")];
  decide(proposal);
  if (next) visit(next);
}

function moveEdge(edge) {
  const { chosen, t } = state;
  if (chosen && isRow(chosen)) amend({ span: edge === "start" ? [t, Math.max(t, chosen.end)] : [Math.min(t, chosen.start), t] });
}

function stepItem(way) {
  const item = nearest(way, (each) => each.state !== "paired" && each.state !== "other");
  if (item) visit(item);
}

/** Moves to the next miss or false alarm in this direction, in other recordings too. */
async function stepFault(way) {
  let item = nearest(way, isFault);
  while (!item && neighbour(way)) {
    if (!(await open(neighbour(way)))) return;
    item = state.items.filter(isFault).at(way > 0 ? 0 : -1);
  }
  if (item) visit(item);
  else toast(`There is no ${way > 0 ? "later" : "earlier"} miss or false alarm.`);
}

async function reveal(id, t) {
  if (state.file.id === id || (await open(state.files.find((file) => file.id === id)))) seek(t);
}

/** The actions that need no open recording. */
export const always = {
  help: () => byId("help").showModal(),
  nextFile: () => neighbour(1) && open(neighbour(1)),
  previousFile: () => neighbour(-1) && open(neighbour(-1)),
};

export const actions = {
  ...always,
  play: () => (state.playing ? pause() : play()),
  replay() {
    const [start, end] = markedSpan() ?? [state.chosen?.start ?? state.t, state.chosen?.end ?? state.t];
    replay({ start, end });
  },
  slower: () => stepRate(-1),
  faster: () => stepRate(1),
  cycleRate: () => change({ rate: RATES[(RATES.indexOf(state.rate) + 1) % RATES.length] }),
  previousFrame: () => seek(state.t, -1),
  nextFrame: () => seek(state.t, 1),
  back: () => seek(state.t - 1),
  // One frame on at least, where tracking has a gap of more than a second.
  forward: () => seek(Math.max(state.t + 1, state.recording.snapped(state.t, 1))),
  first: () => seek(-Infinity),
  last: () => seek(Infinity),
  zoomIn: () => zoom(0.5),
  zoomOut: () => zoom(2),
  previousItem: () => stepItem(-1),
  nextItem: () => stepItem(1),
  previousFault: () => stepFault(-1),
  nextFault: () => stepFault(1),

  markStart: () => change({ chosen: null, marked: { start: state.t, end: state.marked?.end > state.t ? state.marked.end : null } }),
  markEnd: () => change({ chosen: null, marked: { start: state.marked?.start ?? state.recording.start, end: state.t } }),
  markAll: () => change({ chosen: null, marked: { start: state.recording.start, end: state.recording.end } }),
  cancel: () => change({ chosen: null, marked: null }),
  moveStart: () => moveEdge("start"),
  moveEnd: () => moveEdge("end"),
  editTheta: () => byId("theta").querySelector("input")?.select(),
  newGesture() {
    pause();
    byId("naming-form").reset();
    byId("naming").showModal();
  },
  background() {
    if (state.items.some(isRow)) toast("The labels file has this recording already. All of its unlabelled time is other movement.");
    else addRow({ gesture: "" });
  },
  accept() {
    if (!["proposed", "rejected"].includes(state.chosen?.state)) return;
    decideProposal(({ gesture, start, end, theta }) => {
      addLabel(gesture, [start, end], Object.fromEntries(Object.entries(theta).map(([name, value]) => [name, Number(value.toPrecision(4))])));
    });
  },
  remove() {
    const { chosen } = state;
    if (chosen?.state === "proposed") decideProposal(({ start, end }) => addRow({ gesture: "", span: [start, end].map(rounded) }));
    if (!chosen || !isRow(chosen)) return;
    edit((labels) => [{ old: cellsOf(labels, chosen) }]);
    change({ chosen: null });
  },
  undo: () => revert("undo", reveal),
  redo: () => revert("redo", reveal),
};
