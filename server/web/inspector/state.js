// What the panels share. The world and the entity are in the address, so that it can be passed on.
import { byId, make } from "./dom.js";

export const state = {
  /** The world that is shown. */
  name: "",
  /** @type {World | undefined} Unset until it has been read. */
  world: undefined,
  /** @type {Map<string, Interval>} What each attribute's values span, by the latest histograms. */
  ranges: new Map(),
  /** @type {Entity | undefined} The one that is chosen. */
  entity: undefined,
};

/** @typedef {"switch" | "filter" | "refresh" | "found"} Change */
const changes = new EventTarget();

/**
 * - switch: to another world
 * - filter: another entity config is chosen, or `projected` has flipped
 * - refresh: `state.world` has been read again
 * - found: a newly chosen entity has been read
 * @param {Change} change
 * @param {() => void} listener
 */
export const on = (change, listener) => changes.addEventListener(change, listener);
export const announce = (/** @type {Change} */ change) => changes.dispatchEvent(new Event(change));

export const fromAddress = (/** @type {string} */ name) =>
  new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

/** @param {Record<string, string>} place */
export const addressOf = (place) => `#${new URLSearchParams({ world: state.name, ...place })}`;

/**
 * @param {string} text
 * @param {Record<string, string>} place
 */
export function link(text, place) {
  return Object.assign(make("a", "", text), { href: addressOf(place) });
}

/** The part of a request that every survey and watch shares. */
export function scope() {
  const kind = byId("kind", "select").value;
  return { world: state.name, entity_configs: kind ? [kind] : [] };
}

export const isProjected = () => byId("projected", "input").checked;

export function attributes() {
  return Object.values(state.world?.config.schemas ?? {}).flatMap((schema) => schema.attributes);
}
