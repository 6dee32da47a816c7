// Numbers, times and tiers, as people read them.
import { make } from "./dom.js";

/** @type {Record<Lod, { name: string, colour: string }>} */
export const TIERS = {
  LOD_HIGH: { name: "High", colour: "#ea5340" },
  LOD_MEDIUM: { name: "Medium", colour: "#e0a010" },
  LOD_LOW: { name: "Low", colour: "#3b8fe0" },
  LOD_OFF: { name: "Off", colour: "#8391a5" },
};

const WHOLE = new Intl.NumberFormat("en");
const ROUNDED = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const count = (/** @type {number | string} */ whole) => WHOLE.format(Number(whole));
export const short = (/** @type {number | string} */ value) => SHORT.format(Number(value));
export const secondsIn = (duration = "0s") => Number.parseFloat(duration);

/** @param {number} value */
export function number(value) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size < 1e-4 && size > 0)) return value.toExponential(2);
  return size >= 1e3 ? count(Math.round(value)) : ROUNDED.format(value);
}

/** @param {number} seconds */
export function span(seconds) {
  const rough = (/** @type {number} */ value) => Number(value.toPrecision(3));
  if (seconds === 0) return "0";
  if (seconds < 1e-3) return `${rough(seconds * 1e6)} µs`;
  if (seconds < 1) return `${rough(seconds * 1e3)} ms`;
  if (seconds < 60) return `${rough(seconds)} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes}m ${Math.floor(seconds % 60)}s`;
  return `${count(Math.floor(minutes / 60))}h ${minutes % 60}m`;
}

export const duration = (/** @type {string | undefined} */ text) => span(secondsIn(text));

/** @param {{ clock: string, paused: boolean }} world */
export function clock(world) {
  if (world.paused) return "paused";
  return world.clock === "CLOCK_REALTIME" ? "real time" : "manual";
}

/** @param {Lod} lod */
export function tier(lod) {
  const swatch = make("span", "swatch");
  swatch.style.background = TIERS[lod].colour;
  return make("span", "", swatch, TIERS[lod].name);
}
