// Text from the daemon or the user enters the page through text nodes only, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function svgElement(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * Sets an element's text, and perhaps its tone: "good", "warn", "bad" or "".
 * Unchanged text is left alone, so that a screen reader does not say it again.
 */
export function say(target, text, tone) {
  if (target.textContent !== text) target.textContent = text;
  if (tone !== undefined) target.dataset.tone = tone;
}

/** Sets CSS custom properties, by their names without the dashes. */
export function setVariables(target, values) {
  for (const [name, value] of Object.entries(values)) target.style.setProperty(`--${name}`, value);
  return target;
}

export const tile = (name, value) => element("div", {}, element("dt", {}, name), element("dd", {}, value));

export function flash(target, from) {
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) target.animate([{ ...from, offset: 0 }], 900);
}

/** However often the result is called, `draw` runs at most once per screen refresh, and never in a hidden tab. */
export function oncePerPaint(draw) {
  let waiting = false;
  return () => {
    if (waiting) return;
    waiting = true;
    requestAnimationFrame(() => {
      waiting = false;
      draw();
    });
  };
}

let toastTimer;

export function toast(text) {
  say(byId("toast"), text);
  byId("toast").togglePopover(true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").togglePopover(false), 8000);
}

/** `choices` has a button's label for each answer. Resolves to the chosen answer, or to "" if the user cancels. */
export function ask(question, choices) {
  const dialog = byId("question");
  say(byId("question-text"), question);
  const buttons = Object.entries(choices).map(([value, label]) => element("button", { value }, label));
  byId("choices").replaceChildren(element("button", { value: "", className: "quiet" }, "Cancel"), ...buttons);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}
