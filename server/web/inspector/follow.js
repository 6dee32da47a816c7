// Keeping a part of the page current.
import { state, when } from "./state.js";

const LONGEST_REST = 5_000;

/** @type {(() => void)[]} */
const wakers = [];

/** For when the page itself has changed the world. */
export function refreshAll() {
  for (const wake of wakers) wake();
}

/**
 * @typedef {object} Source
 * @property {() => unknown} key All that the data depends on. While it is unset, nothing is loaded.
 * @property {() => void} [clear] Forgets what belongs to the last key.
 * @property {(signal: AbortSignal) => Promise<void>} load The signal aborts when the key changes, so
 *   that no late reply is shown under the new one.
 * @property {(error: Error) => void} fail
 * @property {number} interval In milliseconds.
 */

/**
 * Loads again and again, while the page is in sight. A load that takes long gets a rest three times as
 * long, so that looking at a large world costs the server little.
 * @param {Source} source
 * @returns {() => void} Cuts the next rest short.
 */
export function follow({ key, clear, load, fail, interval }) {
  let controller = new AbortController();
  let isWanted = false;
  let endRest = () => {};
  const wake = () => {
    isWanted = true;
    endRest();
  };

  /** @param {AbortSignal} signal */
  async function repeat(signal) {
    while (!signal.aborted) {
      const start = performance.now();
      isWanted = false;
      if (!document.hidden && !state.tokenRefusal)
        await load(signal).catch((error) => signal.aborted || fail(error));
      if (signal.aborted || isWanted) continue;
      const rest = Math.max(interval, Math.min(3 * (performance.now() - start), LONGEST_REST));
      await new Promise((resolve) => {
        endRest = () => resolve(undefined);
        setTimeout(endRest, rest);
      });
    }
  }

  when(key, (value) => {
    controller.abort();
    controller = new AbortController();
    const { signal } = controller;
    clear?.();
    if (value !== undefined) repeat(signal);
  });
  wakers.push(wake);
  return wake;
}
