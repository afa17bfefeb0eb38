import { canDirect, get, reporting, site } from "./api.js";
import { startFish } from "./demos/fish.js";
import { startOrchard } from "./demos/orchard.js";
import { startPlayer } from "./demos/player.js";
import { startPointing } from "./demos/pointing.js";
import { byId, say } from "./dom.js";
import { connect, isSimulated, on } from "./feed.js";
import { startKiosk } from "./kiosk.js";
import { startPerformers } from "./performer.js";
import { startPerson } from "./person.js";
import { startRouter, route } from "./router.js";
import { offerMovements, startSimulator } from "./simulator.js";
import { startCalibration } from "./tools/calibration.js";
import { startLiveView } from "./tools/live.js";
import { offerLessons, startTeaching } from "./teach/teaching.js";

const TONES = { ok: "good", degraded: "warn", starting: "warn" };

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
startPerformers();
startPerson();
startSimulator();
startPointing();
startFish();
startPlayer();
startOrchard();
startLiveView();
startTeaching();
startCalibration();
startRouter();
connect();
