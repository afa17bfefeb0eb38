// Requests that the daemon may answer with a question.

import { post, reporting } from "../api.js";
import { byId, element, say } from "../dom.js";

let queue = Promise.resolve();

export const pathOf = (kind, name, action) => [kind, encodeURIComponent(name), action].filter(Boolean).join("/");

/** Puts each of the daemon's questions to the user. Null if they cancel. */
export async function request(path, body = {}, answers = []) {
  try {
    return await post(path, { ...body, answers });
  } catch (error) {
    if (!error.choices) throw error;
    const answer = await choose(error.message, error.choices);
    return answer ? request(path, body, [...answers, answer]) : null;
  }
}

/** Runs after whatever was asked for earlier, so that Train comes after the untick before it. */
export function inTurn(action) {
  return (queue = queue.then(reporting(action)));
}

/** A button's handler. Further presses of that button are ignored until this one has been answered. */
export function pressing(action) {
  let pressed = false;
  return async () => {
    if (pressed) return;
    pressed = true;
    await inTurn(action);
    pressed = false;
  };
}

function choose(question, choices) {
  const dialog = byId("choice");
  say(byId("choice-text"), question);
  const buttons = Object.entries(choices).map(([value, label]) => element("button", { value }, label));
  byId("choices").replaceChildren(element("button", { value: "", className: "quiet" }, "Cancel"), ...buttons);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}
