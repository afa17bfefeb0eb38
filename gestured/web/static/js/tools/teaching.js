// The four steps of teaching. The server times, saves and trains, and this shows how far it has got.

import { get, lines, perform, post, postAskingFirst, reporting } from "../api.js";
import { byId, element, say, tile } from "../dom.js";
import { isSimulated, on } from "../feed.js";
import { namedValues, percent } from "../format.js";
import { showCue } from "./cue.js";
import { describedLesson, offerRepertoire, startLessonForm } from "./lesson-form.js";
import { showTakes } from "./takes.js";

let lesson = null;
let movements = {};
let work = new AbortController();

const path = (action = "") => `lessons/${encodeURIComponent(lesson.name)}${action}`;

function showStep(name) {
  for (const step of document.querySelectorAll(".step")) step.hidden = step.id !== name;
  for (const item of document.querySelectorAll(".steps li")) item.ariaCurrent = item.dataset.step === name ? "step" : null;
  byId(name).querySelector("input, button")?.focus({ preventScroll: true });
}

export async function offerLessons(repertoire) {
  movements = repertoire;
  offerRepertoire(isSimulated() ? repertoire : null);
  await listEarlier();
}

async function listEarlier() {
  const resume = (name) => reporting(() => review((lesson = { name })));
  const buttons = (await get("lessons")).map((name) => element("button", { type: "button", onclick: resume(name) }, name));
  byId("earlier").replaceChildren(...(buttons.length ? ["Or go on with saved takes:", ...buttons] : []));
}

async function begin(described) {
  ({ lesson } = await (await post("lessons", described)).json());
  await record();
}

/** Runs a step that can be left, and goes to the review unless that step says that it has finished. */
async function leavable(step) {
  work = new AbortController();
  let finished = false;
  try {
    finished = await step(work.signal);
  } finally {
    if (!finished) await review();
  }
}

const record = () => leavable(async (signal) => {
  for await (const cue of lines(await post(path("/record"), {}, signal))) {
    if (byId("perform").hidden) showStep("perform");
    showCue(cue, lesson);
  }
});

async function review() {
  const saved = await get(path());
  lesson = saved.lesson;
  showStep("review");
  showTakes(saved, (take, kept) => post(path("/keep"), { take, kept }), (count) => {
    const lacking = lesson.takes - count;
    const takes = lacking > 0 ? lesson.takes : lesson.takes + 4;
    say(byId("record-more"), `Record ${takes - count} more`);
    byId("record-more").onclick = reporting(() => begin({ ...lesson, takes }));
  });
}

const train = () => leavable(async (signal) => {
  const response = await postAskingFirst(path("/train"), {}, signal);
  if (!response) return false;
  byId("trained").hidden = true;
  showStep("train");
  for await (const report of lines(response)) {
    byId("train-progress").value = report.fraction ?? 1;
    if (report.figures) return showResult(report);
    say(byId("train-title"), `Training: ${report.what}`);
  }
  return false;
});

function showResult({ figures, notes }) {
  say(byId("train-title"), `“${lesson.name}” is in use`);
  byId("figures").replaceChildren(...figures.map(({ name, value }) => tile(name, value)));
  byId("notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
  say(byId("tried"), "Try it now.", "");
  byId("try").hidden = !isSimulated();
  byId("trained").hidden = false;
  return true;
}

function trySimulated() {
  const theta = Object.fromEntries(lesson.parameters.map(({ name, low, high }) => [name, low + Math.random() * (high - low)]));
  const names = (parameters) => parameters.map(({ name }) => name).sort().join();
  const fitting = Object.keys(movements).filter((name) => names(movements[name]) === names(lesson.parameters));
  perform({ gesture: fitting.includes(lesson.name) ? lesson.name : fitting[0], theta });
}

function onDetection({ gesture, theta, confidence }) {
  if (gesture !== lesson?.name) return;
  say(byId("tried"), `Detected: ${[namedValues(theta), `confidence ${percent(confidence)}`].filter(Boolean).join(" · ")}`, "good");
}

export function startTeaching() {
  startLessonForm();
  byId("describe").onsubmit = reporting((event) => {
    event.preventDefault();
    return begin(describedLesson());
  });
  byId("stop-recording").onclick = () => work.abort();
  byId("teach").addEventListener("leave", () => byId("perform").hidden || work.abort());
  byId("teach").addEventListener("enter", () => byId("review").hidden || reporting(review)());
  byId("start-training").onclick = reporting(train);
  byId("back-to-review").onclick = reporting(review);
  byId("try").onclick = trySimulated;
  for (const button of document.querySelectorAll(".another")) {
    button.onclick = reporting(() => listEarlier(showStep("describe")));
  }
  on("gesture", onDetection);
  showStep("describe");
}
