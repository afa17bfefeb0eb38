// A parameter's name ends in its unit, as in size_m and azimuth_deg.
const UNITS = [
  ["_deg", (value) => `${value.toFixed(1)}°`],
  ["_m", (value) => `${(100 * value).toFixed(1)} cm`],
];

const unitOf = (name) => UNITS.find(([ending]) => name.endsWith(ending));

export const spoken = (name) => name.replaceAll("_", " ");
export const spokenPoints = (text) => spoken(text).replaceAll(".z", " in depth");
export const listedPoints = (points) => [...new Set(points)].map(spokenPoints).join(", ");
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const parameterName = (name) => spoken(name.slice(0, name.length - (unitOf(name)?.[0].length ?? 0)));
export const percent = (share) => `${Math.round(100 * share)}%`;
export const sentence = (text) => capitalised(text).replace(/(?<=[^.?!])$/, ".");
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

export function quantity(name, value) {
  return (unitOf(name)?.[1](value) ?? String(Number(value.toPrecision(3)))).replace("-", "−");
}

export function values(theta) {
  return Object.entries(theta).map(([name, value]) => quantity(name, value)).join(", ");
}

export function namedValues(theta) {
  return Object.entries(theta).map(([name, value]) => `${parameterName(name)} ${quantity(name, value)}`).join(" · ");
}
