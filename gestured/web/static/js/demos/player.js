// A music player. Sideways swipes change the track, and upward and downward ones the volume.

import { canDirect, perform } from "../api.js";
import { byId, element, flash, say, setVariables } from "../dom.js";
import { on } from "../feed.js";
import { clamp } from "../format.js";
import { Synthesizer } from "./synthesizer.js";

// A tune is a loop of semitones above A3.
const TRACKS = [
  { title: "First Light", hue: 335, beat_s: 0.3, tune: [3, 7, 10, 15, 14, 10, 7, 10] },
  { title: "Low Tide", hue: 185, beat_s: 0.42, tune: [0, 7, 12, 14, 15, 14, 12, 7] },
  { title: "Night Train", hue: 255, beat_s: 0.19, tune: [-2, -2, 10, -2, 8, -2, 5, 3] },
  { title: "Long Grass", hue: 105, beat_s: 0.34, tune: [5, 9, 12, 17, 19, 17, 12, 14] },
  { title: "Warm Stone", hue: 5, beat_s: 0.38, tune: [-4, 3, 8, 12, 10, 8, 3, 5] },
];
const LOUDEST = 10;
const USUAL_VOLUME = 6;
const SWIPES = [
  { gesture: "swipe_left", label: "← Previous", tracks: -1, louder: 0 },
  { gesture: "swipe_right", label: "→ Next", tracks: 1, louder: 0 },
  { gesture: "swipe_up", label: "↑ Louder", tracks: 0, louder: 2 },
  { gesture: "swipe_down", label: "↓ Softer", tracks: 0, louder: -2 },
];

let playing;
let volume;
let synthesizer = null;

const wrapped = (index) => (index + TRACKS.length) % TRACKS.length;

function show() {
  const track = TRACKS[playing];
  setVariables(byId("player"), { hue: track.hue });
  say(byId("track-title"), track.title);
  say(byId("track-number"), `Track ${playing + 1} of ${TRACKS.length}`);
  [...byId("covers").children].forEach((cover, index) => {
    const offset = wrapped(index - playing + 2) - 2;
    setVariables(cover, { offset, away: Math.abs(offset) });
  });
  byId("volume").ariaValueNow = volume;
  [...byId("volume").children].forEach((bar, index) => bar.classList.toggle("on", index < volume));
  synthesizer?.play(track, volume / LOUDEST);
}

function reset() {
  [playing, volume] = [0, USUAL_VOLUME];
  show();
}

function setSound(audible) {
  synthesizer?.close();
  synthesizer = audible ? new Synthesizer() : null;
  byId("sound").ariaPressed = audible;
  show();
}

function addSwipe({ gesture, label, tracks, louder }) {
  const button = element("button", { onclick: () => (canDirect() ? perform({ gesture }) : act()) }, label);
  function act() {
    playing = wrapped(playing + tracks);
    volume = clamp(volume + louder, 0, LOUDEST);
    flash(button, { background: "#5eead4", color: "#06231f" });
    show();
  }
  byId("swipes").append(button);
  on(`gesture.${gesture}`, act);
  on("status", ({ gestures }) => (button.hidden = !gestures[gesture]?.enabled));
}

export function startPlayer() {
  TRACKS.forEach(({ hue }, index) => {
    byId("covers").append(setVariables(element("i", { className: "cover" }), { hue, sun: `${30 + ((index * 27) % 45)}%` }));
  });
  for (let level = 1; level <= LOUDEST; level++) byId("volume").append(setVariables(element("i"), { level }));
  SWIPES.forEach(addSwipe);
  byId("sound").onclick = () => setSound(!synthesizer);
  on("visit", reset);
  reset();
}
