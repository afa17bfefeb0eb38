// The changes of the hands' settled shapes.

import { latest, on } from "./feed.js";

export const SIDES = ["left", "right"];
export const FINGERS = ["thumb", "index", "middle", "ring", "little"];

/** Calls `follow({arm, shape, confidence})` on each change, and with `none` when frames stop. */
export function onShape(follow) {
  on("hand", follow);
  on("frames-stopped", () => SIDES.forEach((arm) => follow({ arm, shape: "none", confidence: 0 })));
}

/** A pinch by the hand that steers, unless it is clicking on what it points at. */
export function onPinch(follow) {
  on("hand", (change) => {
    const steers = latest.cursor?.visible && latest.cursor.arm === change.arm;
    if (change.shape === "pinch" && steers && latest.hold?.released !== false) follow(change);
  });
}
