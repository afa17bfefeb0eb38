// Edits go to the server one at a time, and wait while it does not answer. Others' edits come back by polling.

import { get, post } from "../static/js/api.js";
import { toast } from "../static/js/dom.js";
import { sentence } from "../static/js/format.js";
import { change, isRow, same, state } from "./state.js";

const POLL_MS = 1000;
const OFFLINE = "The server is not answering. Run the same command again, and keep this page open: it will save what is waiting.";

/** By id, what the server last said of each recording's labels. */
const known = new Map();
const done = { undo: [], redo: [] };
let queue = Promise.resolve();
/** How many edits wait for their turn, and the labels and recording that were last put on the page. */
let queued = 0;
let shown;

const pollDelay = () => new Promise((resolve) => setTimeout(resolve, POLL_MS));

/** Runs `job` once all that was asked for earlier is over. */
function inTurn(job) {
  const result = queue.then(job);
  queue = result.catch(() => {});
  return result;
}

export const refresh = (id) => inTurn(async () => {
  const labels = await get(`files/${id}/labels?known=${known.get(id)?.version ?? ""}`);
  show(id, labels ?? known.get(id));
});

export async function pollLabels() {
  for (;; await pollDelay()) {
    if (!state.recording || document.hidden) continue;
    await refresh(state.recording.id).then(
      () => state.trouble && change({ trouble: "" }),
      (error) => change({ trouble: error.status === 400 ? `${sentence(error.message)} Nothing is saved until that is mended.` : OFFLINE }),
    );
  }
}

function show(id, labels) {
  known.set(id, labels);
  if (id !== state.recording?.id || (shown?.labels === labels && shown.recording === state.recording)) return;
  shown = { labels, recording: state.recording };
  const parameters = new Map(labels.gestures.map(({ name, parameters }) => [name.toLowerCase(), parameters]));
  for (const row of labels.rows) row.lacks = parameters.get(row.gesture.toLowerCase())?.filter((name) => !(name in row.theta));
  const items = [...labels.rows, ...labels.detections].sort((a, b) => a.start - b.start || a.end - b.end);
  // While edits are waiting, the chosen label stays as the page has it.
  const chosen = queued ? state.chosen : items.find((item) => same(item, state.chosen));
  change({ items, chosen: chosen ?? null, subject: labels.subject, counts: labels.counts, gestures: merged(labels.gestures) });
}

/** A gesture keeps its number key for as long as the page is open. */
function merged(gestures) {
  const fresh = new Map(gestures.map((gesture) => [gesture.name.toLowerCase(), gesture]));
  const kept = state.gestures.map((old) => {
    const { parameters = [], labels = 0 } = fresh.get(old.name.toLowerCase()) ?? {};
    fresh.delete(old.name.toLowerCase());
    return { ...old, labels, parameters: [...new Set([...parameters, ...old.parameters])] };
  });
  return [...kept, ...fresh.values()];
}

/** Queues a job that saves. If the server refuses it, the page says why and goes back to what the file holds. */
function saving(job) {
  change({ unsaved: state.unsaved + 1 });
  queued++;
  return inTurn(async () => {
    queued--;
    try {
      await job();
    } catch (error) {
      toast(`Not saved: ${error.message}.`);
      shown = null;
      if (known.has(state.recording?.id)) show(state.recording.id, known.get(state.recording.id));
    } finally {
      change({ unsaved: state.unsaved - 1, history: { undo: done.undo.length, redo: done.redo.length } });
    }
  });
}

/** Sends changes, trying until the server answers. Gives the changes that undo them. */
async function send(id, changes) {
  for (;; await pollDelay()) {
    try {
      const labels = await (await post(`files/${id}/labels`, { changes })).json();
      change({ trouble: "" });
      show(id, labels);
      return labels.undo;
    } catch (error) {
      // Not found means that the server was started again with other files.
      if (error.status && error.status !== 404) throw error;
      change({ trouble: OFFLINE });
    }
  }
}

/** `plan(labels)` gives the changes, from the open recording's labels as they are when its turn comes. */
export function edit(plan) {
  const [id, t] = [state.recording.id, state.t];
  return saving(async () => {
    const changes = plan(known.get(id));
    if (!changes.length) return;
    done.undo.push({ id, t, changes: await send(id, changes) });
    done.redo = [];
  });
}

export function cellsOf(labels, item) {
  const row = isRow(item) && labels.rows.find((each) => same(each, item));
  if (!row) throw new Error("that label is no longer in the file as it was");
  return row.cells;
}

/** `way` is "undo" or "redo". `reveal(id, t)` is told where the change was made. */
export const revert = (way, reveal) => saving(async () => {
  const step = done[way].pop();
  if (!step) return;
  done[way === "undo" ? "redo" : "undo"].push({ ...step, changes: await send(step.id, step.changes) });
  reveal(step.id, step.t);
});

addEventListener("beforeunload", (event) => state.unsaved && event.preventDefault());
