// Dividing an attribute's values into bins with round edges.
import { exact } from "./format.js";

export const BINS = 40;

/** Takes off what adding decimal fractions leaves behind. */
export const tidy = (/** @type {number} */ value) => Number(value.toPrecision(14));

/**
 * One value has no spread to fit, so it gets as much again on either side as its bounds allow.
 * @param {Interval} extent
 * @param {Interval} bounds
 */
function spreadOut(extent, bounds) {
  if (extent.min < extent.max) return extent;
  const reach = Math.abs(extent.max) || 1;
  const spread = overlap({ min: extent.min - reach, max: extent.max + reach }, bounds);
  return spread.min < spread.max ? spread : { min: extent.min - reach, max: extent.max };
}

/**
 * @param {Interval} a
 * @param {Interval} b
 */
export const overlap = (a, b) => ({ min: Math.max(a.min, b.min), max: Math.min(a.max, b.max) });

/**
 * The narrowest range of round bins that holds the values.
 * @param {Interval} extent
 * @returns {Interval}
 */
function fit({ min, max }) {
  // Doubles can't tell finer bins apart.
  const least = Math.max(max - min, Math.abs(max) * 1e-9) / BINS;
  for (let power = 10 ** Math.floor(Math.log10(least)); ; power *= 10) {
    for (const width of [power, 2 * power, 2.5 * power, 5 * power]) {
      // A start at ten bins gives the axis rounder labels.
      for (const unit of [10 * width, width]) {
        const start = tidy(Math.floor(min / unit) * unit);
        const end = tidy(start + BINS * width);
        if (width >= least * (1 - 1e-9) && end >= max)
          return { min: Math.min(start, min), max: end };
      }
    }
  }
}

/**
 * It keeps the present range while that still suits the values, so that the axis does not flutter.
 * @param {Interval} extent
 * @param {Interval} bounds Of the attribute.
 * @param {Interval} [present]
 */
export function rangeFor(extent, bounds, present) {
  const best = fit(spreadOut(extent, bounds));
  const suits =
    present &&
    present.min <= extent.min &&
    extent.max <= present.max &&
    present.max - present.min <= 2 * (best.max - best.min);
  return suits ? present : best;
}

/**
 * Values that have just left the range count in its outer bins.
 * @param {Histogram} histogram
 * @param {number} bin
 */
export function describeBin({ edges, extent }, bin) {
  const [from, to] = [edges[bin], edges[bin + 1]].map(exact);
  if (bin === 0 && extent && extent.min < edges[0]) return `under ${to}`;
  if (bin < BINS - 1) return `${from} to under ${to}`;
  return extent && extent.max > edges[BINS] ? `${from} or more` : `${from} to ${to}`;
}
