// Starts the page, and opens the recording that its address names, or else the first.

import { get, reporting } from "../static/js/api.js";
import { listenToKeys, perform } from "./keys.js";
import { listenToMouse } from "./mouse.js";
import { open } from "./navigation.js";
import { showPanels } from "./panels.js";
import { pollLabels } from "./saving.js";
import { change } from "./state.js";
import { showTimeline } from "./timeline.js";
import { showViews } from "./views.js";

for (const start of [showPanels, showViews, showTimeline, listenToKeys, listenToMouse, pollLabels]) start();

addEventListener("click", ({ target, detail }) => {
  const button = target.closest("button");
  if (button && detail) button.blur(); // After a click of the mouse, Space still plays.
  if (button?.dataset.does) perform(button.dataset.does);
});

reporting(async () => {
  const { files, labels } = await get("files");
  change({ files, labelsName: labels });
  await open(files.find((file) => `#${file.id}` === location.hash) ?? files[0]);
})();
