// The camera's pictures, which the daemon publishes only if its configuration asks for them.

import { post, reporting } from "../api.js";
import { byId, element } from "../dom.js";
import { on } from "../feed.js";
import { isShown } from "../router.js";

const CAMERAS = ["stereo", "webcam"];

async function toggle({ target }) {
  byId("pictures").replaceChildren();
  if (!target.checked) return;
  target.checked = false;
  await post("preview"); // A refusal says how to allow it.
  target.checked = true;
}

function show({ images }) {
  if (!byId("preview").checked || !isShown("live")) return;
  const pictures = byId("pictures");
  images.forEach((jpeg, index) => {
    const image = pictures.children[index] ?? pictures.appendChild(element("img", { alt: `Camera ${index + 1}` }));
    image.src = `data:image/jpeg;base64,${jpeg}`;
  });
}

export function startPreview() {
  byId("preview").onchange = reporting(toggle);
  on("preview", show);
  on("status", ({ source }) => (byId("camera").hidden = !CAMERAS.includes(source)));
}
