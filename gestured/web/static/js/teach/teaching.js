// The steps of teaching. The daemon records, saves and trains; the page keeps only which lesson is open.

import { get, post, reporting } from "../api.js";
import { byId, say } from "../dom.js";
import { isSimulated, on } from "../feed.js";
import { sentence } from "../format.js";
import { showCue } from "./cue.js";
import { showGestures } from "./gestures.js";
import { describedLesson, offerRepertoire, startLessonForm } from "./lesson-form.js";
import { inTurn, pathOf, pressing, request } from "./requests.js";
import { showDetection, showResult, showVerdict } from "./result.js";
import { watchTeaching } from "./state.js";
import { showTakes } from "./takes.js";

const MORE_TAKES = 4;
const WORK = { perform: "Recording", train: "Training" };

let state = null;
/** The open lesson as the daemon last gave it, with its takes and its result. */
let saved = null;
let wantsResult = false;
/** The step that was under way when the daemon went. */
let interrupted = null;
let shownStep = null;

const opened = () => sessionStorage.getItem("lesson");

export const offerLessons = (repertoire) => offerRepertoire(isSimulated() ? repertoire : null);

function open(name) {
  sessionStorage.setItem("lesson", name);
  saved = interrupted = null;
}

function onState(next) {
  if (!next) interrupted = state?.work?.step ?? interrupted;
  if (!next || next.work) saved = null;
  if (next?.work) {
    open(next.work.lesson.name);
    wantsResult = next.work.step === "train";
  }
  state = next;
  draw();
}

function draw() {
  const notice = state?.problem ? sentence(state.problem) : interruption();
  say(byId("teach-notice"), notice, "warn");
  byId("teach-notice").hidden = !notice;
  if (!state) return showStep(shownStep === "describe" ? shownStep : null);
  if (state.work) return drawWork(state.work);
  const { takes } = state.gestures.find(({ name }) => name === opened()) ?? {};
  if (!takes) {
    showGestures(state.gestures, openReview);
    showStep("describe");
  } else if (saved?.revision !== takes.revision) inTurn(fetchLesson);
  else drawLesson();
}

function interruption() {
  if (!state) return "The daemon is not answering. Every take that got its ✓ is saved.";
  return interrupted ? `${WORK[interrupted]} stopped because the daemon did. The takes are kept.` : "";
}

function drawWork({ step, lesson, cue, progress = { what: "starting", fraction: 0 } }) {
  if (step === "perform" && !cue) return;
  if (cue) showCue(cue, lesson);
  say(byId("train-title"), `Training “${lesson.name}”`);
  say(byId("train-stage"), sentence(progress.what));
  byId("train-progress").value = progress.fraction;
  showStep(step);
}

async function fetchLesson() {
  const name = opened();
  try {
    const fetched = name && await get(pathOf("lessons", name));
    if (!state || state.work || !fetched || name !== opened()) return;
    saved = fetched;
    drawLesson();
  } catch (error) {
    if (error.status) openReview("");
    throw error;
  }
}

function drawLesson() {
  if (wantsResult && saved.result) {
    showResult(saved);
    return showStep("trained");
  }
  const { lesson, takes, fewest, result } = saved;
  const count = takes.filter(({ kept, theta }) => kept && theta).length;
  const hasOther = takes.some(({ kept, theta }) => kept && !theta);
  const wanted = count < lesson.takes || !hasOther ? lesson.takes : Math.min(count + MORE_TAKES, saved.most);
  const lacks = count < fewest ? `Training needs at least ${fewest} takes.` : hasOther ? "" : "There is no take of other movement yet.";
  say(byId("review-title"), `“${lesson.name}”: ${count} of ${Math.max(count, lesson.takes)} takes`);
  say(byId("review-lacks"), lacks);
  say(byId("start-training"), result ? "See the result" : "Train");
  say(byId("record-more"), wanted > count ? `Record ${wanted - count} more` : "Record other movement");
  byId("start-training").disabled = count < fewest;
  byId("start-training").className = lacks ? "quiet" : "primary";
  byId("record-more").className = lacks ? "primary" : "quiet";
  byId("record-more").hidden = wanted <= count && hasOther;
  byId("record-more").onclick = pressing(() => request("lessons", { ...lesson, takes: wanted }));
  showStep("review");
  showTakes(saved, (take, kept) => inTurn(() => post(pathOf("lessons", lesson.name, "keep"), { take, kept }).finally(fetchLesson)));
}

function showStep(name) {
  if (name === shownStep) return;
  for (const step of document.querySelectorAll("#teach .step")) step.hidden = step.id !== name;
  for (const item of document.querySelectorAll("#teach .steps li")) {
    item.ariaCurrent = item.dataset.steps.split(" ").includes(name) ? "step" : null;
  }
  if (shownStep && name) {
    byId(name).focus({ preventScroll: true });
    byId("teach-title").scrollIntoView({ block: "nearest" });
  }
  shownStep = name;
}

function openReview(name) {
  open(name);
  wantsResult = false;
  draw();
}

async function begin() {
  say(byId("describe-problem"), "");
  try {
    await request("lessons", describedLesson());
  } catch (error) {
    say(byId("describe-problem"), sentence(error.message));
  }
}

async function train() {
  if (!saved) return;
  wantsResult = true;
  if (saved.result) drawLesson();
  else await request(pathOf("lessons", opened(), "train"), { revision: saved.revision });
}

/** The second click of a double click would land on whatever the first has put there. */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}

export function startTeaching() {
  startLessonForm();
  for (const id of ["teach", "question"]) byId(id).addEventListener("click", ignoreSecondClick, { capture: true });
  byId("lesson-form").addEventListener("submit", (event) => event.preventDefault());
  byId("lesson-form").onsubmit = pressing(begin);
  byId("start-training").onclick = pressing(train);
  byId("back-to-review").onclick = () => openReview(opened());
  for (const button of document.querySelectorAll("#teach .stop")) button.onclick = reporting(() => post("teaching/stop"));
  for (const button of document.querySelectorAll("#teach .another")) button.onclick = () => openReview("");
  on("gesture", (detection) => detection.gesture === opened() && showDetection(detection));
  on("status", () => {
    if (shownStep === "trained" && saved) showVerdict(saved);
    if (shownStep === "describe" && state && !state.work) showGestures(state.gestures, openReview);
  });
  watchTeaching(onState);
}
