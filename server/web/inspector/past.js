// The slider that goes back through a world's history. Each tick is shown on a fork that stands still.
import { change, read } from "./api.js";
import { byId, showText } from "./dom.js";
import { draftOf } from "./drafts.js";
import { fork, livingOriginal } from "./forks.js";
import { count } from "./format.js";
import { perform, tell } from "./rights.js";
import { amend, go, state, when } from "./state.js";

const slider = byId("past", "input");

/** While the user holds the slider or its fork is being made, the world's clock does not move it. */
let isHeld = false;
let isTravelling = false;

/** On a fork, the slider spans its original's history. */
function history() {
  const origin = state.original === "gone" ? undefined : state.world?.origin;
  const source = origin ? livingOriginal() : state.world;
  if (!source) return undefined;
  const { earliest_past_tick: first, header } = source;
  const name = origin?.world ?? state.address.world;
  return { name, first, last: header.tick, shown: origin?.tick ?? header.tick };
}

function showSlider() {
  if (isHeld) return;
  const { first, last = "0", shown = "0" } = history() ?? {};
  slider.disabled = first === undefined;
  Object.assign(slider, { min: first ?? 0, max: last, value: shown });
  const none = "none is kept without a data directory or rewind_ticks";
  showText("past-note", !history() ? "" : first === undefined ? none : `from tick ${count(first)}`);
}

/**
 * Whether the slider made this fork, and nothing has been done in it since.
 * @param {string} world
 */
async function isSpare(world) {
  const sequence = sessionStorage.getItem(`past ${world}`);
  if (sequence === null || draftOf(world)) return false;
  return (await read("GetWorld", { world })).header.sequence === sequence;
}

/** @param {string} from The world on show. */
async function travel(from) {
  const [source, tick] = [history()?.name ?? from, slider.value];
  tell("time-outcome", from, `Going to tick ${count(tick)}…`);
  const { name, sequence } = await fork(source, { at_tick: tick, clock: "CLOCK_MANUAL" });
  sessionStorage.setItem(`past ${name}`, sequence);
  const replaces = await isSpare(from);
  if (state.address.world !== from) return `The fork ${name} is ready.`;
  (replaces ? amend : go)({ ...state.address, world: name });
  if (replaces) await change("DeleteWorld", { world: from });
  return "";
}

export function startPast() {
  when(history, showSlider);
  slider.addEventListener("input", () => {
    isHeld = true;
    showText("past-note", `tick ${count(slider.value)}`);
  });
  // Letting go where it was is no change.
  slider.addEventListener("blur", () => {
    isHeld = isTravelling;
    showSlider();
  });
  slider.addEventListener("change", async () => {
    if (isTravelling) return;
    isTravelling = true;
    await perform("time-outcome", travel);
    [isHeld, isTravelling] = [false, false];
    showSlider();
  });
}
