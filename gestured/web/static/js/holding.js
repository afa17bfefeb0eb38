// Follows a gesture from its detection, through its holds, to what was meant when it is let go.

import { on } from "./feed.js";

// The last holds before a release follow the arm on its way down.
const LETTING_GO_S = 0.5;

/** Calls `follow(message, held)`. With no `gesture`, follows them all. */
export function onHolding(follow, gesture) {
  const ending = gesture ? `.${gesture}` : "";
  let recent = [];

  function keep(message) {
    if (recent[0]?.id !== message.id) recent = [];
    recent.push(message);
    while (recent[1]?.t < message.t - LETTING_GO_S) recent.shift();
    follow(message, true);
  }

  function letGo() {
    if (recent.length) follow(recent[0], false);
    recent = [];
  }

  on(`gesture${ending}`, keep);
  on(`hold${ending}`, (hold) => (hold.released ? hold.id === recent[0]?.id && letGo() : keep(hold)));
  on("disconnected", letGo);
}
