// What the page shows. Whoever changes it says which parts, and those who watch them redraw.

import { oncePerPaint } from "../static/js/dom.js";

export const state = {
  /** {id, name} of every recording, and the one that is open or being opened. */
  files: [],
  file: null,
  labelsName: "",
  /** Null until the open file has been read. */
  recording: null,
  /** Its rows and detections, each {gesture, start, end, theta, state}, in order of time. */
  items: [],
  subject: "",
  /** {name, parameters, labels} of each gesture, in the order of their number keys. */
  gestures: [],
  /** By id, how many labels each recording has, if the labels file mentions it. */
  counts: {},
  /** The playhead, and the stretch that the timeline shows. */
  t: 0,
  view: { start: 0, end: 1 },
  playing: false,
  rate: 1,
  /** A stretch that is marked and has no gesture yet. It follows the playhead while `end` is null. */
  marked: null,
  chosen: null,
  /** The edits that are not yet saved, how many can be undone and redone, and why none can be saved. */
  unsaved: 0,
  history: { undo: 0, redo: 0 },
  trouble: "",
};

const watchers = [];

export function change(parts) {
  Object.assign(state, parts);
  for (const [watched, draw] of watchers) if (watched.some((part) => part in parts)) draw();
}

export const watch = (parts, draw) => watchers.push([parts, oncePerPaint(draw)]);

/** For what must be on the page before the next key is pressed. */
export const watchAtOnce = (parts, draw) => watchers.push([parts, draw]);

/** A recording has one label at most with a given gesture and times. */
export const same = (a, b) =>
  Boolean(a && b) && isRow(a) === isRow(b) && a.gesture === b.gesture && a.start === b.start && a.end === b.end;

export const isRow = (item) => !("confidence" in item);

/** Training refuses a label that lacks a parameter which others of its gesture have. */
export const lacksTheta = (item) => item.lacks?.length > 0;

export const isFault = (item) => ["miss", "proposed", "rejected"].includes(item.state) || lacksTheta(item);

export function markedSpan() {
  const { marked, t } = state;
  return marked && [marked.start, marked.end ?? t].sort((a, b) => a - b);
}
