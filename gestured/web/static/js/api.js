// Requests to the page's server. A refusal throws an Error whose message is fit to show.

import { toast } from "./dom.js";
import { isSimulated } from "./feed.js";
import { sentence } from "./format.js";

/** The server's answer to `page`: what it allows, and what the simulated person knows. */
export const site = {};

async function send(path, options) {
  const response = await fetch(`api/${path}`, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("the daemon is not answering");
  });
  if (response.ok) return response;
  const { error, choices } = await response.json().catch(() => ({ error: `the server said: ${response.statusText}` }));
  throw Object.assign(new Error(error), { status: response.status, choices });
}

export const get = async (path) => (await send(path)).json();

export const post = (path, body = {}, signal) => send(path, { method: "POST", body: JSON.stringify(body), signal });

/** Each line of a response that streams JSON. */
export async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const whole = (rest + chunk.value).split("\n");
    rest = whole.pop();
    for (const line of whole.map((text) => JSON.parse(text))) {
      if (line.error) throw new Error(line.error);
      yield line;
    }
  }
}

/** Wraps a handler, so that what goes wrong in it is shown. */
export const reporting = (action) => async (...given) => {
  try {
    await action(...given);
  } catch (error) {
    if (error.name !== "AbortError") toast(sentence(error.message));
  }
};

/** Whether the page may tell a simulated person what to do. */
export const canDirect = () => isSimulated() && Boolean(site.setup);

export const perform = reporting((performance) => post("perform", performance));
