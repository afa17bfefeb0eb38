// Requests that the daemon may answer with a question.

import { post, reporting } from "../api.js";
import { ask } from "../dom.js";

let queue = Promise.resolve();

export const pathOf = (kind, name, action) => [kind, encodeURIComponent(name), action].filter(Boolean).join("/");

/** Puts each of the daemon's questions to the user. Null if they cancel. */
export async function request(path, body = {}, answers = []) {
  try {
    return await post(path, { ...body, answers });
  } catch (error) {
    if (!error.choices) throw error;
    const answer = await ask(error.message, error.choices);
    return answer ? request(path, body, [...answers, answer]) : null;
  }
}

/** Runs actions one after another, so that pressing Train cannot overtake the unticking of a take. */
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
