// Trying things out on a copy of the world, and leaving it again.
import { change, NOT_FOUND, Refusal, read } from "./api.js";
import { byId, patch, showText } from "./dom.js";
import { draftOf, printConfig, setDraft, splitConfig } from "./drafts.js";
import { follow } from "./follow.js";
import { count } from "./format.js";
import { link } from "./navigation.js";
import { onUse, perform } from "./rights.js";
import { canonical, go, state, update, when, worldKey } from "./state.js";

/** The server takes 64, and the rest is for the suffix. */
const LONGEST_STEM = 50;
const MOST_REMEMBERED = 20;

/**
 * @typedef {object} OwnFork One that this tab has made, as it began.
 * @property {string} source
 * @property {string} sequence
 * @property {string} config
 * @property {boolean} isPast Whether it is of an earlier tick.
 */

/** @type {Map<string, OwnFork>} By name. */
export const ownForks = new Map(JSON.parse(sessionStorage.getItem("forks") ?? "[]"));

/**
 * @param {string} world
 * @param {string} [tick] Of the past, where the fork stands still.
 */
export async function fork(world, tick) {
  const suffix = crypto.getRandomValues(new Uint32Array(1))[0].toString(16).padStart(8, "0");
  const name = `${world.slice(0, LONGEST_STEM)}-try-${suffix}`;
  const past = tick && { at_tick: tick, clock: "CLOCK_MANUAL" };
  await change("ForkWorld", { world, new_world: name, ...past });
  const copy = await read("GetWorld", { world: name });
  const { sequence } = copy.header;
  ownForks.set(name, {
    source: world,
    sequence,
    config: await printConfig(copy),
    isPast: Boolean(tick),
  });
  sessionStorage.setItem("forks", JSON.stringify([...ownForks].slice(-MOST_REMEMBERED)));
  return name;
}

/**
 * Copies the world, and shows the copy from the same point of view.
 * @param {string} world
 * @param {(fork: string) => Promise<unknown>} [prepare] If it fails, the copy is deleted.
 */
export async function tryOnFork(world, prepare) {
  const name = await fork(world);
  await prepare?.(name).catch(async (error) => {
    await change("DeleteWorld", { world: name });
    throw error;
  });
  if (state.address.world !== world) return `The fork ${name} is ready.`;
  return go({ ...state.address, world: name });
}

/** The world that the one on show is a fork of, as long as that is there. */
export const livingOriginal = () => (state.original === "gone" ? undefined : state.original);

/** The same place in that world. */
const wayBack = () => ({ ...state.address, world: state.world?.origin?.world ?? "" });

/** Whether the fork has a config or an edit that its original lacks. */
function isTuned() {
  const tuningOf = (/** @type {World | undefined} */ world) => canonical(splitConfig(world).tuning);
  const differs =
    draftOf(state.address.world) || tuningOf(state.world) !== tuningOf(livingOriginal());
  return Boolean(livingOriginal() && differs);
}

/** Makes the fork's config the original's edit, which still needs its dry run. */
async function takeConfigBack() {
  const [back, draft] = [wayBack(), draftOf(state.address.world)];
  const began = ownForks.get(state.address.world)?.config;
  const [text, base] = await Promise.all([
    printConfig(state.world),
    began ?? printConfig(livingOriginal()),
  ]);
  setDraft(back.world, { text: draft?.text ?? text, base });
}

/**
 * @param {string} world
 * @param {boolean} keepsConfig
 */
async function drop(world, keepsConfig) {
  const back = livingOriginal() ? wayBack() : { world: "" };
  if (keepsConfig) await takeConfigBack();
  await change("DeleteWorld", { world });
  setDraft(world, undefined);
  if (state.address.world === world) go(back);
  if (keepsConfig) byId("config", "textarea").scrollIntoView({ block: "center" });
}

function startDropping() {
  const dialog = byId("drop-dialog", "dialog");
  byId("drop-fork", "button").addEventListener("click", () => {
    const { world } = wayBack();
    const older = draftOf(world) ? ", in place of the one that you began there" : "";
    const offer = ` Its config is not that of ${world}. You can take it back as an edit${older}.`;
    showText(
      "drop-question",
      `Delete ${state.address.world}, with all that was done in it?${isTuned() ? offer : ""}`,
    );
    byId("drop-keeping", "button").hidden = !isTuned();
    dialog.showModal();
  });
  dialog.addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    dialog.close();
    if (target.id !== "drop-cancel")
      perform("time-outcome", (world) => drop(world, target.id === "drop-keeping"));
  });
  when(worldKey, () => dialog.close());
}

function showBanner() {
  const origin = state.world?.origin;
  byId("fork-banner", "div").hidden = !origin;
  if (!origin) return;
  const isGone = state.original === "gone";
  const rest = isGone ? "That world is gone." : "Nothing here changes that world.";
  patch(byId("original", "span"), [
    isGone ? new Text(origin.world) : link(origin.world, wayBack()),
    new Text(` at tick ${count(origin.tick)}. ${rest}`),
  ]);
  showText("drop-fork", isGone ? "Delete the fork" : "Delete the fork and go back");
}

export function startForks() {
  onUse("fork", "time-outcome", (world) => tryOnFork(world));
  startDropping();
  follow({
    key: () => state.world?.origin && worldKey(),
    interval: 1_000,
    load: async (signal) => {
      const { world, identity } = state.world?.origin ?? {};
      const original = await read("GetWorld", { world }, signal);
      update({ original: original.identity === identity ? original : "gone" });
    },
    fail: (error) =>
      error instanceof Refusal && error.code === NOT_FOUND && update({ original: "gone" }),
  });
  when(() => [state.world?.origin, state.original === "gone", state.address], showBanner);
}
