// Names and numbers as people read them.

/** A parameter's name ends in its unit, as in size_m. People see and type its value times `factor`. */
export const UNITS = [
  { ending: "_m", factor: 100, label: "cm", suffix: " cm" },
  { ending: "_deg", factor: 1, label: "degrees", suffix: "°" },
  { ending: "", factor: 1, label: "none", suffix: "" },
];

export const unitOf = (name) => UNITS.find(({ ending }) => name.endsWith(ending));
export const withoutUnit = (name) => name.slice(0, name.length - unitOf(name).ending.length);

export const spoken = (name) => name.replaceAll("_", " ");
export const spokenPoints = (text) => spoken(text).replaceAll(".z", " in depth");
export const listedPoints = (points) => [...new Set(points)].map(spokenPoints).join(", ");
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const parameterName = (name) => spoken(withoutUnit(name));
export const percent = (share) => `${Math.round(100 * share)}%`;
export const sentence = (text) => capitalised(text).replace(/(?<=[^.?!])$/, ".");
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

export function quantity(name, value) {
  const { factor, suffix } = unitOf(name);
  const number = suffix ? (factor * value).toFixed(1) : Number(value.toPrecision(3));
  return `${number}${suffix}`.replace("-", "−");
}

export function values(theta) {
  return Object.entries(theta).map(([name, value]) => quantity(name, value)).join(", ");
}

export function namedValues(theta) {
  return Object.entries(theta).map(([name, value]) => `${parameterName(name)} ${quantity(name, value)}`).join(" · ");
}
