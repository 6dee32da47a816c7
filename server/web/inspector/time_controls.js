// The controls of time.
import { change, read } from "./api.js";
import { byId, showOptions, showText } from "./dom.js";
import { count, span, toDuration } from "./format.js";
import { onUse, perform, tell } from "./rights.js";
import { state, when } from "./state.js";

const SECONDS_FORWARD = [1, 10, 60, 600, 3_600, 28_800, 86_400];
const TIME_SCALES = [0.1, 1, 10, 60, 600];
const MANUAL = "manual";
/** In milliseconds: how long a piece of a fast-forward should take, and how long a stop waits for it. */
const TIME_FOR_PIECE = 300;
const TIME_TO_STOP = 1_500;

/** @type {Map<string, { stop: () => void, share: number }>} The fast-forwards under way, by world. */
const forwards = new Map();

/**
 * Runs a frame of the length that the tick rate gives the next one.
 * @param {string} world
 */
async function step(world) {
  const { header, tick_rate: rate } = await read("GetWorld", { world });
  const frame = Number(header.tick) % rate;
  const micros = Math.floor(((frame + 1) * 1e6) / rate) - Math.floor((frame * 1e6) / rate);
  await change("FastForward", { world, duration: toDuration(micros / 1e6) });
}

function showForward() {
  const forward = forwards.get(state.address.world);
  showText("forward", forward ? "Cancel" : "Fast-forward");
  Object.assign(byId("forward-progress", "progress"), {
    hidden: !forward,
    value: forward?.share ?? 0,
  });
}

/**
 * A world answers nothing during one call. So time passes in pieces, between which the page shows it.
 * @param {string} world
 * @param {number} seconds
 * @param {AbortSignal} signal Gives up on the piece that is under way.
 */
async function* letPass(world, seconds, signal) {
  for (let passed = 0, piece = 1; passed < seconds; ) {
    const [start, length] = [performance.now(), Math.min(piece, seconds - passed)];
    const reply = await change("FastForward", { world, duration: toDuration(length) }, signal);
    passed += length;
    piece = Math.ceil(length * Math.min(3, TIME_FOR_PIECE / (performance.now() - start)));
    yield { passed, ...reply };
  }
}

/** @param {string} world */
async function fastForward(world) {
  const seconds = Number(byId("forward-by", "select").value);
  const call = new AbortController();
  let [done, events, caveat, isStopped] = [0, 0, "", false];
  const stop = () => {
    isStopped = true;
    setTimeout(() => call.abort(), TIME_TO_STOP);
  };
  const showProgress = () => {
    forwards.set(world, { stop, share: done / seconds });
    tell("forward-outcome", world, `${span(done)} of ${span(seconds)}…`);
    showForward();
  };
  showProgress();
  try {
    for await (const piece of letPass(world, seconds, call.signal)) {
      [done, events] = [piece.passed, events + Number(piece.eventCount ?? 0)];
      if (piece.updatesOutOfCuts)
        caveat = " Some updates reached the cut limit, and are not exact.";
      if (isStopped) break;
      showProgress();
    }
  } catch (error) {
    if (!isStopped) throw error;
    return `Stopped after at least ${span(done)} of ${span(seconds)}.`;
  } finally {
    forwards.delete(world);
    showForward();
  }
  const time =
    done < seconds ? `Stopped after ${span(done)} of ${span(seconds)}` : `${span(done)} passed`;
  return `${time}. Thresholds crossed: ${count(events)}.${caveat}`;
}

const stopForward = () => forwards.get(state.address.world)?.stop();

function startSpeed() {
  const speed = byId("speed", "select");
  const nameOf = (/** @type {number} */ scale) => `× ${scale}`;
  const present = () =>
    state.world?.clock === "CLOCK_REALTIME" ? nameOf(state.world.time_scale) : MANUAL;
  when(present, (name) => {
    showOptions(speed, [...new Set([MANUAL, ...TIME_SCALES.map(nameOf), name])]);
    speed.value = name;
  });
  speed.addEventListener("change", () => {
    const setting =
      speed.value === MANUAL
        ? { clock: "CLOCK_MANUAL" }
        : { clock: "CLOCK_REALTIME", time_scale: Number(speed.value.slice(2)) };
    // It shows only what the server has said.
    speed.value = present();
    perform("time-outcome", (world) => change("SetClock", { world, ...setting }));
  });
}

export function startTimeControls() {
  when(
    () => state.world?.paused,
    (paused) => byId("pause", "button").replaceChildren(paused ? "Resume" : "Pause"),
  );
  onUse("pause", "time-outcome", (world) => {
    if (state.world?.paused) return change("Resume", { world });
    stopForward();
    return change("Pause", { world });
  });
  onUse("step", "time-outcome", step);
  byId("forward", "button").addEventListener("click", () =>
    forwards.has(state.address.world) ? stopForward() : perform("forward-outcome", fastForward),
  );
  when(() => state.address.world, showForward);
  byId("forward-by", "select").append(
    ...SECONDS_FORWARD.map(
      (seconds) => new Option(span(seconds), String(seconds), false, seconds === 60),
    ),
  );
  startSpeed();
}
