// Follows a gesture from its detection through its holds. The last holds show an arm that is already falling, so
// the value that the person meant is the last one that was steady.

import { latest, on } from "./feed.js";

// θ is steady once it has stayed within this share of its range for this long.
const STEADY_SHARE = 0.03;
const STEADY_S = 0.35;

function isNear(a, b) {
  const parameters = latest.status?.gestures[a.gesture]?.parameters ?? [];
  return parameters.every(({ name, low, high }) => Math.abs(a.theta[name] - b.theta[name]) < STEADY_SHARE * (high - low));
}

/**
 * Calls `follow({now, meant, held})`. `now` is the newest message, and `meant` the last steady one, or else the
 * detection. On a release both are what was meant. With no `gesture`, follows them all.
 */
export function onHolding(follow, gesture) {
  const ending = gesture ? `.${gesture}` : "";
  let meant = null;
  let steady = [];

  function keep(now) {
    if (meant?.id !== now.id) [meant, steady] = [now, []];
    steady = [...steady.slice(steady.findLastIndex((earlier) => !isNear(earlier, now)) + 1), now];
    while (now.t - steady[0].t >= STEADY_S) meant = steady.shift();
    follow({ now, meant, held: true });
  }

  function letGo() {
    if (meant) follow({ now: meant, meant, held: false });
    meant = null;
  }

  on(`gesture${ending}`, keep);
  on(`hold${ending}`, (hold) => (hold.released ? hold.id === meant?.id && letGo() : keep(hold)));
  on("frames-stopped", letGo);
}
