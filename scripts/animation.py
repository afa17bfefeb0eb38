"""Make docs/images/demo.webp: the page at work, with a simulated person played to a real daemon.

Run it from the checkout: `python -m scripts.animation`. It needs the test libraries and Chromium, and looks
best with the font Inter. It moves the page's clock itself, so a busy machine gives the same pictures.
"""

import io
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from PIL import Image

from gestured.motion.recording import Recording
from gestured.screen.box import reach_for
from gestured.simulation import Scene, Tracker, enact, pinch_and_carry
from gestured.simulation.demonstrations import swipe
from tests.service.harness import Daemon
from tests.web import tracker as played
from tests.web.browser import chromium, open_page

OUT = Path(__file__).parents[1] / "docs/images/demo.webp"
LIMIT_BYTES = 1_500_000
#: The tracker's frames, at 30 Hz, in each picture.
FRAMES = 2
PICTURE_MS = 1000 * FRAMES / 30
STORY = ["welcome", "point", "fish", "player", "orchard"]

#: Waits until the page has the frame, moves its clock and its transitions on, and says which view it shows.
STEP = """async ([t, step_ms]) => {
  const { latest } = await import("./static/js/feed.js");
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  performance.now = () => 1000 * t;
  while (!(latest.frame?.t > t - 1e-6)) await sleep(5);
  if (!document.querySelector("#welcome").hidden) await sleep(100);
  await new Promise(requestAnimationFrame);
  for (const animation of document.getAnimations()) {
    animation.pause();
    animation.currentTime += step_ms;
    if (animation.currentTime >= animation.effect.getComputedTiming().endTime) animation.finish();
  }
  return document.querySelector(".view:not([hidden])").id;
}"""


def performance() -> Recording:
    scene = Scene(0, tracker=Tracker(noise_m=0.001, fingers=True, finger_noise_m=0.0005))
    actor = scene.actor
    actor.wait(1.5)
    earth, saturn = ({"azimuth_deg": a, "elevation_deg": e} for a, e in ((-19.0, 5.0), (19.0, -12.0)))
    enact(actor, "point", earth, side="right", hold_s=0.7, then=saturn, shape="index")
    enact(actor, "size", {"size_m": 0.4}, hold_s=0.6, then={"size_m": 0.85}, shape="open")
    actor.wait(0.3)
    swipe(actor, "swipe_right")
    actor.rest()
    actor.wait(0.3)
    # The first pinch calls up the orchard, and the second picks an apple.
    apple, basket = reach_for(0.47, 0.4), reach_for(0.74, 0.5)
    actor.shape("right", "open")
    actor.move({"right": actor.person.spot("right", *apple, 0.45)})
    actor.wait(0.3)
    actor.shape("right", "pinch")
    actor.wait(0.5)
    pinch_and_carry(actor, "right", apple, basket)
    actor.wait(0.5)
    return scene.take().recording


def pictures(page: Any, tracker: played.Tracker, recording: Recording) -> Iterator[Image.Image]:
    views = []
    for at in range(0, len(recording) - FRAMES, FRAMES):
        tracker.play(Recording(recording.t[at : at + FRAMES], recording.points[at : at + FRAMES]))
        view = page.evaluate(STEP, [tracker.t, PICTURE_MS])
        views += [view] * (views[-1:] != [view])
        yield Image.open(io.BytesIO(page.screenshot(type="jpeg", quality=98)))
    if views != STORY or page.locator("#orchard-count").inner_text() != "1 of 4":
        raise SystemExit(f"The page showed {views}, and should show {STORY} and gather an apple.")


def main() -> None:
    recording = performance()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(played.Tracker()) as tracker,
        closing(
            Daemon(Path(folder), "--web", "127.0.0.1:0", config=tracker.config, env={"XDG_DATA_HOME": folder})
        ) as daemon,
        chromium() as browser,
    ):
        daemon.url = daemon.wait_until_up().status_when(lambda status: status.web).web
        page = browser.new_page(viewport={"width": 1200, "height": 640}, device_scale_factor=0.8)
        open_page(page, tracker.serve(daemon).daemon)
        page.locator(".badge").evaluate("badge => (badge.hidden = false)")  # It cannot know, over ZeroMQ.
        tracker.stay(1.0, recording.points[0])
        page.wait_for_load_state("networkidle")
        first, *rest = pictures(page, tracker, recording)
    encoded = io.BytesIO()
    first.save(
        encoded,
        "webp",
        save_all=True,
        append_images=rest,
        duration=round(PICTURE_MS),
        quality=70,
        kmin=0,
        kmax=0,
    )
    if encoded.tell() > LIMIT_BYTES:
        raise SystemExit(f"It takes {encoded.tell():,} bytes, over the limit of {LIMIT_BYTES:,}.")
    OUT.write_bytes(encoded.getvalue())
    print(f"{OUT}: {len(rest) + 1} pictures, {encoded.tell():,} bytes")


if __name__ == "__main__":
    main()
