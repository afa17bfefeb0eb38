// The prompt for one take, large enough to read from across the room.

import { byId, element, say, setVariables } from "../dom.js";
import { parameterName, quantity } from "../format.js";

const SIGNS = { waiting: "…", go: "Go", relax: "✓", again: "✗", done: "✓" };

let shownTheta;

export function showCue({ phase, instruction, theta, seconds_left, made, take, wanted, remark }, lesson) {
  byId("perform").dataset.phase = phase;
  say(byId("cue-take"), theta ? `${lesson.name}: take ${take} of ${wanted}` : "Last, something that is not the gesture");
  say(byId("cue-count"), SIGNS[phase] ?? String(seconds_left));
  say(byId("cue-instruction"), instruction);
  say(byId("cue-remark"), remark);
  Object.assign(byId("cue-progress"), { max: wanted, value: made });
  const drawn = JSON.stringify([theta, lesson.parameters]);
  if (drawn === shownTheta) return;
  shownTheta = drawn;
  byId("cue-theta").replaceChildren(...(theta ? lesson.parameters : []).map(({ name, low, high }) => {
    const gauge = setVariables(element("i"), { share: (theta[name] - low) / (high - low) });
    return element("p", {}, parameterName(name), element("b", {}, quantity(name, theta[name]).replace(/\.0(?!\d)/, "")), gauge);
  }));
}
