// A fish that is as long as the `size` gesture, and follows the hands while they are held.

import { byId, say, setVariables } from "../dom.js";
import { on } from "../feed.js";
import { clamp } from "../format.js";
import { onHolding } from "../holding.js";
import { captionOf } from "./caption.js";

const FULL_WIDTH_M = 1.2;
const SPECIES = [
  [0.3, "perch", "A perch. Best throw it back."],
  [0.5, "trout", "A trout. That is dinner."],
  [0.7, "salmon", "A salmon! Did anybody else see it?"],
  [0.9, "pike", "A pike! It must have put up a fight."],
  [Infinity, "tuna", "A tuna? In that pond?"],
];

const fish = byId("catch");
const tell = captionOf(byId("fish-story"));
let record_m = 0;

const centimetres = (metres) => `${Math.round(100 * metres)} cm`;
const speciesOf = ({ theta }) => SPECIES.find(([longest_m]) => theta.size_m < longest_m);

function follow({ now, meant, held }) {
  const { size_m } = now.theta;
  const [, species, story] = speciesOf(meant);
  fish.classList.toggle("held", held);
  setVariables(fish, { length: clamp(size_m / FULL_WIDTH_M, 0.03, 1.1) }).dataset.species = species;
  say(byId("fish-size"), centimetres(size_m));
  say(byId("fish-sd"), `± ${(100 * now.theta_sd.size_m).toFixed(1)}`);
  tell(story);
  if (held) return;
  record_m = Math.max(record_m, size_m);
  say(byId("fish-record"), `Your biggest: ${centimetres(record_m)}`);
}

function reset() {
  record_m = 0;
  for (const attribute of ["class", "style", "data-species"]) fish.removeAttribute(attribute);
  say(byId("fish-size"), "?");
  for (const id of ["fish-sd", "fish-record"]) say(byId(id), "");
}

export function startFish() {
  onHolding(follow, "size");
  on("visit", reset);
}
