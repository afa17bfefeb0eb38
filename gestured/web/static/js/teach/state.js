// What the daemon says about teaching, for as long as this view is on the screen.
// The daemon stops a recording when no page is left to show its prompts.

import { byId } from "../dom.js";
import { openSocket } from "../feed.js";

const RETRY_MS = 500;

/** Calls `onState` with each new state, and with null when the daemon stops answering. */
export function watchTeaching(onState) {
  let socket = null;

  function follow() {
    const wanted = !byId("teach").hidden && !document.hidden;
    if (socket && !wanted) {
      socket.onmessage = socket.onclose = null;
      socket.close();
      socket = null;
    } else if (wanted && !socket) {
      socket = openSocket("api/teaching");
      socket.onmessage = ({ data }) => onState(JSON.parse(data));
      socket.onclose = () => {
        socket = null;
        onState(null);
        setTimeout(follow, RETRY_MS);
      };
    }
  }

  for (const event of ["enter", "leave"]) byId("teach").addEventListener(event, follow);
  document.addEventListener("visibilitychange", follow);
}
