// Looking things up in the config of the world on show.
import { state } from "./state.js";

export const attributes = () =>
  Object.values(state.world?.config.schemas ?? {}).flatMap((schema) => schema.attributes);
export const attributeNames = () => attributes().map(({ name }) => name);
/** @param {Entity | undefined} entity */
export const attributesOf = (entity) =>
  attributeNames().filter((name) => Object.hasOwn(entity?.attributes ?? {}, name));

export const kinds = () => state.world?.config.entity_configs ?? [];
export const effects = () => state.world?.config.effects ?? [];
export const effectNamed = (/** @type {string} */ name) =>
  effects().find((effect) => effect.name === name);

/** Those whose aura gives this one. */
export const effectsGranting = (/** @type {string} */ name) =>
  effects().filter(({ aura }) => aura?.effect === name);

const foldCase = (/** @type {string} */ name) =>
  name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

/**
 * A config may write an attribute in any case, but replies spell it as the schema does.
 * @param {string} name
 */
export const spell = (name) =>
  attributeNames().find((own) => foldCase(own) === foldCase(name)) ?? name;

/**
 * An entity config, and then those that it inherits from.
 * @param {string} name
 * @returns {EntityConfig[]}
 */
function lineage(name) {
  const kind = kinds().find((candidate) => candidate.name === name);
  return kind ? [kind, ...lineage(kind.parent)] : [];
}

export const thresholdsOf = (/** @type {string} */ kind) =>
  lineage(kind).find(({ thresholds }) => thresholds.length > 0)?.thresholds ?? [];

export const thresholdOf = (/** @type {WorldEvent} */ event) =>
  thresholdsOf(event.entity_config).find(({ name }) => name === event.threshold);

export const canWalk = (/** @type {string} */ kind) => lineage(kind).some((each) => each.movement);

/**
 * As a fraction of a tier's distance.
 * @param {string} kind
 */
export const hysteresisOf = (kind) =>
  lineage(kind).find((each) => each.simulation_lod)?.simulation_lod?.hysteresis ?? 0.1;

/** The populations that pass the page's filter. */
export function shownPopulations() {
  const { kind } = state.address;
  return state.world?.populations.filter((each) => !kind || each.entity_config === kind) ?? [];
}
