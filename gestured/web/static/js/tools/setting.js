// An input that sets something in the daemon, and otherwise shows what the daemon says.

import { post, reporting } from "../api.js";

/**
 * Changes are sent one at a time, so that the last one wins. `request(value)` gives the path and the body.
 * Returns `show(status, value)`, which ignores a status from before the last change.
 */
export function bindSetting(input, property, request) {
  let sending = false;
  let answer = null;

  input.oninput = reporting(async () => {
    if (sending) return;
    sending = true;
    try {
      for (let sent; sent !== input[property]; ) {
        sent = input[property];
        answer = await (await post(...request(sent))).json();
      }
    } finally {
      sending = false;
    }
  });

  return ({ run, seq }, value) => {
    if (!sending && !(run === answer?.run && seq < answer.seq)) input[property] = value;
  };
}
