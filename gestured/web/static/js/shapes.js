// The hands, and the changes of their settled shapes.

import { on } from "./feed.js";

export const SIDES = ["left", "right"];
export const FINGERS = ["thumb", "index", "middle", "ring", "little"];

/** Calls `follow({arm, shape, confidence})` on each change, and with `none` when the daemon goes away. */
export function onShape(follow) {
  on("hand", follow);
  on("disconnected", () => SIDES.forEach((arm) => follow({ arm, shape: "none", confidence: 0 })));
}
