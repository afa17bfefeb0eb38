// The first thing that stands between a gesture and its detection, from the device upwards.

import { sentence, spoken, spokenPoints } from "../format.js";

const SLOWEST_FPS = 12;

/** [text, tone] */
export function diagnose(status, { dropping, outsideZone }) {
  const { state, detail, problem, present, fps, zone } = status;
  const gestures = Object.entries(status.gestures);
  const blind = gestures.filter(([, gesture]) => gesture.enabled && !gesture.active);
  const off = gestures.filter(([, gesture]) => !gesture.enabled);
  const names = (some) => some.map(([name]) => spoken(name)).join(", ");
  const why = detail ? ` ${sentence(detail)}` : "";

  if (state === "starting") return [`The source is starting.${why}`, "warn"];
  if (state === "stopped") return ["The daemon has stopped.", "bad"];
  if (state === "lost") return [`No frames are coming from the source.${why}`, "bad"];
  if (problem) return [`The last reload was refused, so the earlier set is running: ${problem}`, "bad"];
  if (state === "degraded") return [`The source works, but badly.${why}`, "warn"];
  if (!present) return [`The source works, and sees nobody${zone ? " in the interaction zone" : ""}.`, "warn"];
  if (outsideZone) return ["The person is at the edge of the interaction zone, or past it.", "warn"];
  if (dropping) return ["Recognition is falling behind and skipping frames. Is the computer busy?", "warn"];
  if (fps && fps < SLOWEST_FPS) return [`The frame rate is only ${fps.toFixed(0)} a second, so quick gestures will be missed.`, "warn"];
  if (blind.length) {
    const missing = new Set(blind.flatMap(([, gesture]) => gesture.missing.map(spokenPoints)));
    return [`These cannot fire: ${names(blind)}. The source does not see: ${[...missing].join(", ")}.`, "warn"];
  }
  if (off.length) return [`Tracking is good. Switched off: ${names(off)}.`, "warn"];
  return ["Tracking is good. A gesture fires when its curve crosses the dashed threshold.", "good"];
}
