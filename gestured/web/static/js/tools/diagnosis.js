// The first thing that stands between a gesture and its detection, from the device upwards.

import { listedPoints, sentence, spoken } from "../format.js";

const SLOWEST_FPS = 12;

/** Returns [text, tone]. `lostLately` has the points that are tracked, but were not a moment ago. */
export function diagnose(status, { dropping, outsideZone, lostLately }) {
  const { state, detail, present, fps, zone } = status;
  const named = (test) => Object.entries(status.gestures).filter(([, gesture]) => test(gesture)).map(([name]) => spoken(name)).join(", ");
  const listing = (heading, names) => (names ? ` ${heading}: ${names}.` : "");
  const unseen = Object.values(status.gestures).flatMap((gesture) => (gesture.enabled ? gesture.unseen : []));
  const why = detail ? ` ${sentence(detail)}` : "";

  if (state === "starting") return [`The source is starting.${why}`, "warn"];
  if (state === "stopped") return ["The daemon has stopped.", "bad"];
  if (state === "lost") return [`No frames are coming from the source.${why}`, "bad"];
  if (state === "degraded") return [`The source works, but badly.${why}`, "warn"];
  if (!present) return [`The source works, and sees nobody${zone ? " in the interaction zone" : ""}.`, "warn"];
  if (outsideZone) return ["The person is at the edge of the interaction zone, or past it.", "warn"];
  if (unseen.length) {
    const blind = listing("Cannot fire", named(({ enabled, active }) => enabled && !active));
    const oneArmed = listing("With the other arm only", named(({ enabled, active, unseen }) => enabled && active && unseen.length));
    return [`The source does not see: ${listedPoints(unseen)}.${blind}${oneArmed}`, "warn"];
  }
  if (lostLately.length) return [`A moment ago the source lost sight of: ${listedPoints(lostLately)}.`, "warn"];
  if (dropping) return ["Recognition is falling behind and skipping frames. Is the computer busy?", "warn"];
  if (fps && fps < SLOWEST_FPS) return [`The frame rate is only ${fps.toFixed(0)} a second, so quick gestures will be missed.`, "warn"];
  const off = listing("Switched off", named(({ enabled }) => !enabled));
  return off ? [`Tracking is good.${off}`, "warn"] : ["Tracking is good. A gesture fires when its curve crosses the dashed threshold.", "good"];
}

/** What is wrong with the daemon's files, which holds whatever the tracker does. */
export function faultsOf({ problem, skipped }) {
  const refused = problem ? [`The last reload was refused, so the earlier set is running: ${problem}`] : [];
  return [...refused, ...skipped.map((reason) => `Running without a file: ${reason}`)];
}
