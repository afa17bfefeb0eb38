import { byId, say, setVariables } from "../dom.js";
import { clamp } from "../format.js";
import { onHolding } from "../holding.js";

const FULL_WIDTH_M = 1.2;
const SPECIES = [
  [0.3, "perch", "A perch. Best throw it back."],
  [0.5, "trout", "A trout. That is dinner."],
  [0.7, "salmon", "A salmon! Did anybody else see it?"],
  [0.9, "pike", "A pike! It must have put up a fight."],
  [Infinity, "tuna", "A tuna? In that pond?"],
];

let record_m = 0;

const centimetres = (metres) => `${Math.round(100 * metres)} cm`;

function follow({ theta: { size_m }, theta_sd }, held) {
  const fish = byId("catch");
  fish.classList.toggle("held", held);
  const [, species, story] = SPECIES.find(([longest_m]) => size_m < longest_m);
  setVariables(fish, { length: clamp(size_m / FULL_WIDTH_M, 0.03, 1.1) }).dataset.species = species;
  say(byId("fish-size"), centimetres(size_m));
  say(byId("fish-sd"), `± ${(100 * theta_sd.size_m).toFixed(1)}`);
  say(byId("fish-story"), story);
  if (held) return;
  record_m = Math.max(record_m, size_m);
  say(byId("fish-record"), `Biggest so far: ${centimetres(record_m)}`);
}

export function startFish() {
  onHolding(follow, "size");
}
