// The feed of events.
import { call, poll, Refusal } from "./api.js";
import { byId, showOptions, showTable } from "./dom.js";
import { count, duration, number, TIERS } from "./format.js";
import { link, on, scope, state } from "./state.js";

const MOST_KEPT = 2_000;
const MOST_SHOWN = 100;
/** A message with this many leaves more behind. */
const FULL_MESSAGE = 4_000;

/** @type {Record<string, string[]>} */
const TYPES = {
  "all but tiers": ["THRESHOLD", "SPAWNED", "DESPAWNED", "EFFECT_ENDED"],
  thresholds: ["THRESHOLD"],
  "spawns and despawns": ["SPAWNED", "DESPAWNED"],
  "ends of effects": ["EFFECT_ENDED"],
  "tier changes": ["LOD_CHANGED"],
};

const type = byId("event-type", "select");
const text = byId("event-text", "input");

/** @type {{ cursor?: string, events: WorldEvent[] }} Newest first. Without a cursor, it starts now. */
let feed = { events: [] };

/** @param {WorldEvent} event */
function describe(event) {
  switch (event.type) {
    case "EVENT_TYPE_THRESHOLD":
      return `${event.entered ? "entered" : "left"} ${event.threshold} at ${number(event.value)}`;
    case "EVENT_TYPE_SPAWNED":
      return event.count > 1 ? `spawned, the first of ${count(event.count)}` : "spawned";
    case "EVENT_TYPE_LOD_CHANGED":
      return `${TIERS[event.previous_lod].name} to ${TIERS[event.lod].name}`;
    case "EVENT_TYPE_EFFECT_ENDED":
      return `${event.effect} ended`;
    default:
      return "despawned";
  }
}

/** @param {WorldEvent} event */
function matches(event) {
  const wanted = text.value.trim().toLowerCase();
  const words = [event.key, event.entity_config, event.threshold, event.effect];
  return event.id === wanted || words.some((word) => word.toLowerCase().includes(wanted));
}

function show() {
  const rows = feed.events
    .filter(matches)
    .slice(0, MOST_SHOWN)
    .map((event) => [
      link(event.key || event.id, { id: event.id }),
      event.entity_config,
      describe(event),
      count(event.tick),
      duration(event.time),
    ]);
  showTable("events", ["<entity", "<config", "<event", "tick", "time"], rows);
}

async function refresh() {
  if (!state.world || byId("event-hold", "input").checked) return;
  const own = feed;
  const types = TYPES[type.value].map((name) => `EVENT_TYPE_${name}`);
  const { cursor, events } = await call("Watch", { ...scope(), types, cursor: own.cursor });
  const isBehind = events.length >= FULL_MESSAGE;
  own.cursor = isBehind ? undefined : cursor;
  own.events = [...events.filter(matches).reverse(), ...own.events].slice(0, MOST_KEPT);
  const waiting = own.events.length === 0 ? "none yet" : "";
  byId("event-note", "span").textContent = isBehind ? "too many; some are skipped" : waiting;
  show();
}

export function startEvents() {
  showOptions(type, Object.keys(TYPES));
  const refreshNow = poll(400, refresh, (error) => {
    // The cursor is too old, or that of a world which has gone.
    if (error instanceof Refusal) feed.cursor = undefined;
  });
  const startAgain = () => {
    feed = { events: [] };
    show();
    refreshNow();
  };
  on("switch", startAgain);
  on("filter", startAgain);
  type.addEventListener("change", startAgain);
  text.addEventListener("input", show);
}
