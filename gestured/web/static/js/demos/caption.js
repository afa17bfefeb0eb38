import { say } from "../dom.js";
import { afterQuiet, latest, on } from "../feed.js";

const SHOWN_S = 5;

/** Returns a function that shows a text in place of the line's instruction, for a few seconds. */
export function captionOf(line) {
  const instruction = line.textContent;
  const restore = () => say(line, instruction);
  const restoreLater = afterQuiet(SHOWN_S, restore);
  on("visit", restore);
  return (text) => {
    say(line, text ?? instruction);
    if (latest.frame) restoreLater(latest.frame);
  };
}
