// One row for each gesture: its confidence over time, its threshold, and why it is not firing.

import { site } from "../api.js";
import { byId, element, say, svgElement } from "../dom.js";
import { listedPoints, percent, sentence, spoken, spokenPoints } from "../format.js";
import { bindSetting } from "./setting.js";

const SHOWN_S = 15;
const REMEMBERED_S = 4; // Long enough to gesture, and then look at the reason.
const NEAR = 0.1; // A peak of this share of the threshold counts as a near miss.
const SETTLED_S = 1;

const rows = new Map();

class Row {
  #history = [];
  #firedAt = -Infinity;
  #peak = null;
  /** When each point that it needs was last missing. */
  #unseenAt = new Map();
  #showSwitch;
  #switch = element("input", { type: "checkbox" });
  #figures = element("output", { ariaLive: "off" });
  #reason = element("p");
  #trace = svgElement("path", { class: "trace" });
  #threshold = svgElement("path", { class: "threshold" });

  constructor(gesture) {
    this.#showSwitch = bindSetting(this.#switch, "checked", (on) => ["enable", { gesture, on }]);
    const frame = { viewBox: `${-SHOWN_S} -1.08 ${SHOWN_S} 1.12`, preserveAspectRatio: "none", "aria-hidden": true };
    const label = element("label", { className: "check" }, this.#switch, spoken(gesture), this.#figures);
    this.item = element("li", {}, label, this.#reason, svgElement("svg", frame, this.#trace, this.#threshold));
  }

  setSwitch(status, enabled) {
    this.#showSwitch(status, enabled);
    this.#switch.disabled = !site.setup;
  }

  /** Frames have stopped, so nothing that it shows is true any longer. */
  clear() {
    [this.#history, this.#firedAt, this.#peak] = [[], -Infinity, null];
    this.forgetPerson();
  }

  forgetPerson() {
    this.#unseenAt.clear();
  }

  get lostLately() {
    const now = this.#history.at(-1);
    return [...this.#unseenAt].filter(([, t]) => now.enabled && Math.abs(now.t - t) < REMEMBERED_S).map(([point]) => point);
  }

  fired(t) {
    this.#firedAt = t;
  }

  /** Returns the peak of an attempt that has just ended without firing. */
  add(t, score) {
    const now = { ...score, t };
    if (t < this.#firedAt) this.#firedAt = -Infinity; // The source's clock went back.
    this.#history = [...this.#history.filter((old) => old.t < t && old.t > t - SHOWN_S), now];
    for (const point of score.unseen) this.#unseenAt.set(point, t);
    if (this.#firedAt > t - 2 * SETTLED_S || score.reason === "held") this.#peak = null;
    else if (score.confidence > (this.#peak?.confidence ?? NEAR * score.threshold)) this.#peak = now;
    const ended = this.#peak && Math.abs(t - this.#peak.t) > SETTLED_S ? this.#peak : null;
    if (ended) this.#peak = null;
    return ended;
  }

  draw() {
    const now = this.#history.at(-1);
    if (!now) {
      for (const path of [this.#trace, this.#threshold]) path.removeAttribute("d");
      say(this.#figures, "");
      say(this.#reason, "No frames.", "");
      return;
    }
    const curve = this.#history.map(({ t, confidence }) => `${(t - now.t).toFixed(2)} ${-confidence.toFixed(3)}`);
    this.#trace.setAttribute("d", `M${this.#history[0].t - now.t} 0L${curve.join(" ")}V0`);
    this.#threshold.setAttribute("d", `M${-SHOWN_S} ${-now.threshold}H0`);
    say(this.#figures, now.active ? `score ${now.score.toFixed(0)}`.replace("-", "−") : "");
    say(this.#reason, ...this.#explain(now));
  }

  #explain(now) {
    if (!now.active || !now.enabled) return [sentence(spokenPoints(now.reason)), "warn"];
    if (now.reason === "held") return ["Held.", "good"];
    if (this.#firedAt > now.t - REMEMBERED_S) return ["Fired.", "good"];
    const best = this.#history.filter(({ t }) => t > Math.max(now.t, this.#firedAt + REMEMBERED_S + SETTLED_S) - REMEMBERED_S)
      .reduce((a, b) => (b.confidence > a.confidence ? b : a), now);
    const remarks = [
      now.unseen.length && `the source does not track ${listedPoints(now.unseen)}`,
      !now.unseen.length && this.lostLately.length && `a moment ago the source lost ${listedPoints(this.lostLately)}`,
      best !== now && best.confidence > NEAR * best.threshold && nearMiss(best),
    ].filter(Boolean);
    return remarks.length ? [remarks.map(sentence).join(" "), "warn"] : [sentence(now.reason), ""];
  }
}

export function nearMiss({ confidence, threshold, reason }) {
  if (confidence < threshold) return `reached ${percent(confidence)}, and needs ${percent(threshold)}`;
  return reason === "about to fire" ? "passed too briefly, or lost to a rival" : reason;
}

export const rowOf = (gesture) => rows.get(gesture);
export const allRows = () => [...rows.values()];

export function listGestures(status) {
  const names = Object.keys(status.gestures);
  if (names.join() !== [...rows.keys()].join()) {
    rows.clear();
    for (const name of names) rows.set(name, new Row(name));
    byId("scores").replaceChildren(...names.map((name) => rows.get(name).item));
  }
  for (const [name, row] of rows) row.setSwitch(status, status.gestures[name].enabled);
}
