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
const EXACT = new Intl.NumberFormat("en", { maximumSignificantDigits: 21 });
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const count = (/** @type {number | string} */ whole) => WHOLE.format(Number(whole));
export const short = (/** @type {number | string} */ value) => SHORT.format(Number(value));
export const secondsIn = (duration = "0s") => Number.parseFloat(duration);

/** @param {number} value */
export function exact(value) {
  const size = Math.abs(value);
  return size >= 1e15 || (size < 1e-4 && size > 0)
    ? value.toExponential()
    : EXACT.format(value || 0);
}

/**
 * With four digits or the whole part, or as many more as keep it on its own side of every limit.
 * @param {number} value
 * @param {number[]} limits
 */
export function numberBeside(value, limits) {
  const size = Math.abs(value);
  const wholeDigits = size < 1e15 ? Math.floor(size).toString().length : 0;
  for (let digits = Math.max(4, wholeDigits); digits < 17; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (limits.every((limit) => Math.sign(rounded - limit) === Math.sign(value - limit)))
      return exact(rounded);
  }
  return exact(value);
}

export const number = (/** @type {number} */ value) => numberBeside(value, []);

/** @param {number} seconds */
export function span(seconds) {
  const rough = (/** @type {number} */ value) => Number(value.toPrecision(3));
  if (seconds === 0) return "0";
  if (seconds < 1e-3) return `${rough(seconds * 1e6)} µs`;
  if (seconds < 1) return `${rough(seconds * 1e3)} ms`;
  if (seconds < 60) return `${rough(seconds)} s`;
  const minutes = Math.floor(seconds / 60);
  const parts =
    minutes < 60
      ? [`${minutes}m`, `${Math.floor(seconds % 60)}s`]
      : [`${count(Math.floor(minutes / 60))}h`, `${minutes % 60}m`];
  return parts.filter((part) => !part.startsWith("0")).join(" ");
}

export const duration = (/** @type {string | undefined} */ text) => span(secondsIn(text));

/** As the API takes it. */
export const toDuration = (/** @type {number} */ seconds) => `${seconds.toFixed(6)}s`;

/** @param {{ clock: string, paused: boolean }} world */
export function clock(world) {
  if (world.paused) return "paused";
  return world.clock === "CLOCK_REALTIME" ? "real time" : "manual";
}

/** As on the command line, what can be an id is one. Quotes make it a key. */
export const isId = (/** @type {string} */ text) => /^\d{1,19}$/.test(text);
export const unquote = (/** @type {string} */ text) => text.replace(/^"(.*)"$/, "$1");

/**
 * @param {string} colour
 * @param {string} name
 */
export function swatch(colour, name) {
  const dot = make("span", "swatch");
  dot.style.background = colour;
  return make("span", "", dot, name);
}

export const tier = (/** @type {Lod} */ lod) => swatch(TIERS[lod].colour, TIERS[lod].name);
