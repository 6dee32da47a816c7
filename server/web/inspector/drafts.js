// Edits of configs that are not applied, by world. They outlast a visit to another world, and a reload.
import { ask } from "./api.js";
import { update } from "./state.js";

/** @typedef {{ text: string, base: string }} Draft With the config's text that it began from. */

/** @type {Map<string, Draft>} */
const drafts = new Map(JSON.parse(sessionStorage.getItem("drafts") ?? "[]"));

export const draftOf = (/** @type {string} */ world) => drafts.get(world);

/**
 * @param {string} world
 * @param {Draft | undefined} draft
 */
export function setDraft(world, draft) {
  if (draft && draft.text !== draft.base) drafts.set(world, draft);
  else drafts.delete(world);
  update({});
  sessionStorage.setItem("drafts", JSON.stringify([...drafts]));
}

/** @returns {boolean} False if the user would rather keep them. */
export function discardDrafts() {
  const worlds = [...drafts.keys()].join(", ");
  if (worlds && !confirm(`Discard your edit of the config of ${worlds}?`)) return false;
  drafts.clear();
  return true;
}

// Closing the tab would lose them, and a page cannot tell that from a reload.
addEventListener("beforeunload", (event) => drafts.size > 0 && event.preventDefault());

/**
 * Only a new world uses the starting entities and viewers, which can be many, so they are not shown.
 * @param {World | undefined} world
 */
export function splitConfig(world) {
  const { entities, viewers, ...tuning } = world?.config ?? {};
  return { tuning, start: { entities, viewers } };
}

/**
 * @param {World | undefined} world
 * @param {AbortSignal} [signal]
 */
export const printConfig = async (world, signal) =>
  (await ask("print", JSON.stringify(splitConfig(world).tuning), signal)).text;
