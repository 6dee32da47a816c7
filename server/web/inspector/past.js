// The slider that goes back through a world's history. Each tick is shown on a fork that stands still.
import { change, read } from "./api.js";
import { byId, showText } from "./dom.js";
import { draftOf } from "./drafts.js";
import { fork, livingOriginal, ownForks } from "./forks.js";
import { count } from "./format.js";
import { perform, tell } from "./rights.js";
import { amend, go, state, when } from "./state.js";

/** So that a few presses of a key make one fork. */
const TIME_TO_SETTLE = 300;

const slider = byId("past", "input");

/** While the user holds the slider or its fork is being made, the world's clock does not move it. */
let isHeld = false;
/** It is off while a world loads, and so loses the focus. */
let wantsFocus = false;
/** @type {{ source: string, tick: string } | undefined} Without a tick for the present. */
let wanted;
let isTravelling = false;

/** On a fork, the slider spans its original's history. */
function history() {
  const origin = state.original === "gone" ? undefined : state.world?.origin;
  const world = origin ? livingOriginal() : state.world;
  if (!world) return undefined;
  const { earliest_past_tick: first, header } = world;
  const source = origin?.world ?? state.address.world;
  return { source, first, last: header.tick, shown: origin?.tick ?? header.tick };
}

function showSlider() {
  const { source, first, last = "0", shown = "0" } = history() ?? {};
  slider.disabled = first === undefined;
  if (wantsFocus && !slider.disabled) slider.focus({ preventScroll: true });
  if (isHeld) return;
  wantsFocus &&= slider.disabled;
  Object.assign(slider, { min: first ?? 0, max: last, value: shown });
  const none = "none is kept without a data directory or rewind_ticks";
  const span = first === undefined ? none : `of ${source}, from tick ${count(first)}`;
  showText("past-note", source ? span : "");
}

/**
 * The forks of the past that this tab has made of a world, and in which nothing has been done.
 * @param {string} source
 */
async function spareForks(source) {
  const { worlds } = await read("ListWorlds", {});
  const spare = worlds.filter(({ name, header }) => {
    const own = ownForks.get(name);
    return (
      own?.isPast && own.source === source && own.sequence === header?.sequence && !draftOf(name)
    );
  });
  return spare.map(({ name }) => name);
}

/**
 * @param {string} from The world on show.
 * @param {{ source: string, tick: string }} to
 */
async function travel(from, { source, tick }) {
  const isElsewhere =
    from !== source && (history()?.source ?? ownForks.get(from)?.source) !== source;
  if (isElsewhere) return "";
  if (tick) tell("time-outcome", from, `Going to tick ${count(tick)}…`);
  const world = tick ? await fork(source, tick) : source;
  const spare = (await spareForks(source)).filter((name) => name !== world);
  if (state.address.world === from)
    (spare.includes(from) ? amend : go)({ ...state.address, world });
  for (const name of spare.filter((each) => each !== state.address.world))
    await change("DeleteWorld", { world: name });
  return "";
}

async function travelAsWanted() {
  if (isTravelling) return;
  isTravelling = true;
  while (wanted) {
    const to = wanted;
    await new Promise((resolve) => setTimeout(resolve, TIME_TO_SETTLE));
    if (to !== wanted) continue;
    wanted = undefined;
    await perform("time-outcome", (from) => travel(from, to));
  }
  [isHeld, isTravelling] = [false, false];
  showSlider();
}

export function startPast() {
  when(history, showSlider);
  slider.addEventListener("input", () => {
    isHeld = true;
    showText("past-note", slider.value === slider.max ? "now" : `tick ${count(slider.value)}`);
  });
  // Letting go where it was is no change.
  slider.addEventListener("pointerup", () => {
    setTimeout(() => {
      isHeld = isTravelling;
    });
  });
  slider.addEventListener("keydown", ({ key }) => {
    wantsFocus = key !== "Tab";
  });
  slider.addEventListener("change", () => {
    const source = history()?.source;
    wanted = source ? { source, tick: slider.value === slider.max ? "" : slider.value } : undefined;
    travelAsWanted();
  });
}
