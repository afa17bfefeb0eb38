// Pinch an apple to pick it, and open the hand to drop it. `cursor` says where the hand is, and `hand` its shape.

import { canDirect, post, reporting } from "../api.js";
import { byId, element, say, setVariables } from "../dom.js";
import { afterQuiet, on } from "../feed.js";
import { isShown } from "../router.js";
import { onShape } from "../shapes.js";

const BRANCHES = [[0.2, 0.46], [0.3, 0.34], [0.37, 0.53], [0.47, 0.4]].map(([x, y]) => ({ x, y }));
const BASKET = { x: 0.74, y: 0.76, halfWidth: 0.11 };
const GRASS_Y = 0.84;
const REACH = 0.13; // The nearest apple can be picked from this far, as a share of the stage.
const GRIPS = ["pinch", "fist"]; // A tight pinch is all but a fist, and must not drop the apple.
const REGROW_S = 3;

const apples = BRANCHES.map((branch, i) => ({ branch, name: `Apple ${i + 1}` }));
const closed = { left: false, right: false };
let hand = null;
let carried = null;
const growLater = afterQuiet(REGROW_S, () => gathered() === apples.length && grow());

const gathered = () => apples.filter(({ state }) => state === "gathered").length;

function put(apple, state, { x, y }) {
  Object.assign(apple, { state, x, y });
  setVariables(apple.button, { x, y }).dataset.state = state;
  apple.button.disabled = state === "gathered";
}

function nearest() {
  const distance = (apple) => Math.hypot(apple.x - hand.x, apple.y - hand.y);
  const free = apples.filter((apple) => hand && apple.state !== "gathered" && distance(apple) < REACH);
  return free.sort((a, b) => distance(a) - distance(b))[0];
}

function drop() {
  const apple = carried;
  carried = null;
  if (Math.abs(apple.x - BASKET.x) > BASKET.halfWidth) return put(apple, "fallen", { x: apple.x, y: GRASS_Y });
  put(apple, "gathered", { x: BASKET.x + 0.035 * (gathered() - (apples.length - 1) / 2), y: BASKET.y });
  growLater(hand);
}

function grow() {
  carried = null;
  for (const apple of apples) put(apple, "hanging", apple.branch);
  show();
}

function show() {
  const within = carried ?? nearest();
  for (const apple of apples) apple.button.classList.toggle("lit", apple === within);
  byId("grip").hidden = !hand;
  if (hand) setVariables(byId("grip"), { x: hand.x, y: hand.y }).classList.toggle("closed", closed[hand.arm]);
  say(byId("orchard-count"), `${gathered()} of ${apples.length}`);
  say(byId("orchard-hint"), hint(within));
}

function hint(within) {
  if (gathered() === apples.length) return "That is all of them. More are on their way.";
  if (carried) return "Carry it to the basket, and open your hand.";
  if (within) return "Touch your thumb and finger together.";
  return hand ? "Move your hand to an apple." : "Raise a hand.";
}

function onCursor(cursor) {
  if (carried && !(cursor.visible && cursor.arm === hand.arm)) drop();
  hand = cursor.visible ? cursor : null;
  if (carried) put(carried, "carried", hand);
  show();
}

function onChange({ arm, shape }) {
  const closes = GRIPS.includes(shape) && !closed[arm];
  closed[arm] = GRIPS.includes(shape);
  if (arm === hand?.arm && carried && !closed[arm]) drop();
  if (arm === hand?.arm && closes && isShown("orchard")) carried = nearest();
  show();
}

const pickSimulated = reporting(({ x, y }) => post("carry", { start: [x, y], end: [BASKET.x, 0.5] }));

export function startOrchard() {
  for (const apple of apples) {
    const onclick = () => canDirect() && pickSimulated(apple);
    apple.button = element("button", { className: "apple", ariaLabel: apple.name, onclick });
    byId("apples").append(apple.button);
  }
  setVariables(byId("basket"), { x: BASKET.x, y: BASKET.y, half: BASKET.halfWidth });
  grow();
  on("cursor", onCursor);
  on("frames-stopped", () => onCursor({ visible: false }));
  on("visit", grow);
  onShape(onChange);
}
