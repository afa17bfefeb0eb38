// The room from above, with the screen's side at the top and a line every half metre.

import { svgElement } from "../dom.js";

const MARGIN_M = 0.4;
const FURTHEST_M = 10; // A zone may be open on one side.
const CHAIN = ["left_wrist", "left_elbow", "left_shoulder", "right_shoulder", "right_elbow", "right_wrist"];

const is3D = (point) => point?.length === 3;
const anchorOf = (points) => [points.head, ...CHAIN.map((name) => points[name])].find(is3D);
const span = (zone, axis) => [Math.max(zone[axis]?.[0] ?? -Infinity, -FURTHEST_M), Math.min(zone[axis]?.[1] ?? Infinity, FURTHEST_M)];

export function isOutside(zone, points) {
  const anchor = anchorOf(points);
  const beyond = (value, [low, high]) => value < low || value > high;
  return Boolean(zone && anchor) && (beyond(anchor[0], span(zone, "x")) || beyond(anchor[2], span(zone, "z")));
}

export function drawPlan(svg, zone, points) {
  const [x, , z] = anchorOf(points) ?? [0, 0, 0];
  const around = (value) => [Math.round(value) - 0.8, Math.round(value) + 0.8];
  const [[left, right], [near, far]] = zone ? [span(zone, "x"), span(zone, "z")] : [around(x), around(z)];
  svg.setAttribute("viewBox", [left - MARGIN_M, near - MARGIN_M, right - left + 2 * MARGIN_M, far - near + 2 * MARGIN_M].join(" "));
  const [x0, z0] = [Math.round(left) - FURTHEST_M, Math.round(near) - FURTHEST_M];
  const grid = Array.from({ length: 6 * FURTHEST_M }, (_, i) => `M${x0 + i / 2} ${z0}v${3 * FURTHEST_M}M${x0} ${z0 + i / 2}h${3 * FURTHEST_M}`);
  const limbs = CHAIN.map((name) => points[name]).filter(is3D).map((point) => `${point[0]} ${point[2]}`);
  svg.replaceChildren(svgElement("path", { class: "grid", d: grid.join("") }));
  if (zone) svg.append(svgElement("rect", { class: "zone", x: left, y: near, width: right - left, height: far - near }));
  if (limbs.length) svg.append(svgElement("path", { class: "limbs", d: `M${limbs.join(" ")}h0` }));
  if (is3D(points.head)) svg.append(svgElement("circle", { class: "head", cx: x, cy: z, r: 0.09 }));
}
