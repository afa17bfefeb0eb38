// The page's entry point. Each part has a start function, which subscribes to the events of feed.js.

import { canDirect, get, reporting, site } from "./api.js";
import { startFish } from "./demos/fish.js";
import { startOrchard } from "./demos/orchard.js";
import { startPlayer } from "./demos/player.js";
import { startPointing } from "./demos/pointing.js";
import { byId, say } from "./dom.js";
import { connect, isSimulated, on } from "./feed.js";
import { startKiosk } from "./kiosk.js";
import { startDemonstrations } from "./demonstrations.js";
import { startPerson } from "./person.js";
import { isKiosk, route, startRouter } from "./router.js";
import { offerMovements, startSimulator } from "./simulator.js";
import { startCalibration } from "./tools/calibration.js";
import { startLiveView } from "./tools/live.js";
import { offerLessons, startTeaching } from "./teach/teaching.js";

const TONES = { ok: "good", degraded: "warn", starting: "warn" };
/** The daemon makes scores and camera pictures only while somebody listens, and a kiosk shows neither. */
const KIOSK_TOPICS = ["gesture", "progress", "hold", "select", "hand", "cursor", "presence", "status", "frame"];

on("status", ({ state, source }) => {
  const name = isSimulated() ? "Simulator" : `Source: ${source}`;
  say(byId("health"), state === "ok" ? name : `${name} (${state})`, TONES[state] ?? "bad");
});

on("disconnected", () => {
  say(byId("health"), "Offline", "bad");
  byId("offline").hidden = false;
});

// A restarted daemon may have another source and other permissions.
on("connected", reporting(async () => {
  byId("offline").hidden = true;
  for (const part of document.querySelectorAll("[data-simulated]")) part.hidden = !isSimulated();
  const page = Object.assign(site, await get("page"));
  for (const part of document.querySelectorAll("[data-needs]")) part.hidden = !page[part.dataset.needs];
  for (const part of document.querySelectorAll("[data-directs]")) part.hidden = !canDirect();
  offerMovements(page.repertoire, page.shapes);
  route();
  if (page.teaching) await offerLessons(page.repertoire);
}));

startKiosk();
startDemonstrations();
startPerson();
startPointing();
startFish();
startPlayer();
startOrchard();
if (!isKiosk) {
  startSimulator();
  startLiveView();
  startTeaching();
  startCalibration();
}
startRouter();
connect(isKiosk ? KIOSK_TOPICS : []);
