// The mouse on the timeline: scrubbing, choosing, marking a stretch, and dragging a label's edge.

import { byId } from "../static/js/dom.js";
import { amend } from "./actions.js";
import { seek, showStretch, zoom } from "./navigation.js";
import { change, isRow, state } from "./state.js";
import { laneAt, scale } from "./timeline.js";

const [LABELS, DETECTIONS] = [0, 1];
const REACH_PX = 5;

/** `begin(event)` gives {move, end} for the drag that starts there. */
function onDrag(canvas, begin) {
  canvas.onpointerdown = (down) => {
    if (!state.recording || down.button || down.offsetX < scale(canvas, state.view).left - REACH_PX) return;
    document.activeElement.blur();
    const { move, end } = begin(down);
    let moved = false;
    const dragging = new AbortController();
    canvas.setPointerCapture(down.pointerId);
    canvas.addEventListener("pointermove", (event) => (moved ||= Math.abs(event.offsetX - down.offsetX) > 2) && move(event), dragging);
    canvas.addEventListener("lostpointercapture", () => {
      dragging.abort();
      if (moved) end?.();
    }, dragging);
  };
}

/** The shortest item under the pointer, and which of its edges, if any. */
function under({ offsetX: x, offsetY: y }) {
  const [axis, lane] = [scale(byId("timeline"), state.view), laneAt(y)];
  const isUnder = (item) => lane === (isRow(item) ? LABELS : DETECTIONS) && axis.x(item.start) - REACH_PX <= x && x <= axis.x(item.end) + REACH_PX;
  const [item] = state.items.filter(isUnder).sort((a, b) => a.end - a.start - (b.end - b.start));
  const isGrippable = item && isRow(item) && (item.start === item.end || axis.x(item.end) - axis.x(item.start) > 3 * REACH_PX);
  return { item, lane, edge: isGrippable && ["start", "end"].find((edge) => Math.abs(axis.x(item[edge]) - x) <= REACH_PX) };
}

function beginOnTimeline(down) {
  const axis = scale(byId("timeline"), state.view);
  const scrub = ({ offsetX }) => seek(axis.t(offsetX));
  const { item, lane, edge } = under(down);
  scrub(down);
  if (lane === LABELS || lane === DETECTIONS) change({ chosen: item ?? null, marked: null });
  const anchor = edge ? item[edge === "start" ? "end" : "start"] : state.t;
  const span = () => (item?.start === item?.end && edge ? [state.t, state.t] : [anchor, state.t].sort((a, b) => a - b));
  if (!edge && lane !== LABELS) return { move: scrub };
  return {
    move(event) {
      scrub(event);
      const [start, end] = span();
      change({ marked: { start, end }, chosen: edge ? item : null });
    },
    end() {
      if (!edge) return;
      change({ marked: null, chosen: item });
      amend({ span: span() });
    },
  };
}

export function listenToMouse() {
  const [timeline, overview] = [byId("timeline"), byId("overview")];
  onDrag(timeline, beginOnTimeline);
  onDrag(overview, (down) => {
    const move = ({ offsetX }) => {
      const [t, length] = [scale(overview, state.recording).t(offsetX), state.view.end - state.view.start];
      showStretch(t - length / 2, length);
      seek(t);
    };
    move(down);
    return { move };
  });
  timeline.onpointermove = (event) => {
    const { item, lane, edge } = under(event);
    timeline.style.cursor = edge ? "ew-resize" : item ? "pointer" : lane === LABELS ? "crosshair" : "";
  };
  timeline.addEventListener("wheel", (event) => {
    const axis = scale(timeline, state.view);
    if (!state.recording || event.offsetX < axis.left) return; // Over the names, the wheel scrolls the lanes.
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) zoom(Math.exp(event.deltaY / 200), axis.t(event.offsetX));
    else showStretch(axis.t(axis.left + event.deltaX + event.deltaY), state.view.end - state.view.start);
  }, { passive: false });
}
