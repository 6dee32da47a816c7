// The panel of the world's events, and what its filters mean to the server.
import { Refusal, read } from "./api.js";
import { effects, kinds } from "./config.js";
import { byId, patch, showText } from "./dom.js";
import {
  ALL_BUT_TIERS,
  describeCause,
  describeOutcome,
  eventTypes,
  startEventTable,
} from "./event_table.js";
import { count, duration, isId, unquote } from "./format.js";
import { bindSelect, linkToEntity } from "./navigation.js";
import { amend, state, when, worldKey } from "./state.js";

const TYPING_PAUSE = 250;

const TYPES = new Map([
  ["thresholds", eventTypes("THRESHOLD")],
  ["spawns and despawns", eventTypes("SPAWNED", "DESPAWNED")],
  ["effects applied", eventTypes("EFFECT_APPLIED")],
  ["ends of effects", eventTypes("EFFECT_ENDED")],
  ["arrivals", eventTypes("ARRIVED")],
  ["tier changes", eventTypes("LOD_CHANGED")],
  ["refused commands", eventTypes("REFUSED")],
]);

/** @typedef {Partial<Record<"ids" | "keys" | "thresholds" | "effects" | "entity_configs", string[]>>} Match */

/** @param {(name: string) => boolean} fits */
function namesThat(fits) {
  const among = (/** @type {{ name: string }[]} */ all) =>
    [...new Set(all.map(({ name }) => name))].filter(fits);
  const thresholds = among(kinds().flatMap((kind) => kind.thresholds));
  return { thresholds, effects: among(effects()), entity_configs: among(kinds()) };
}

/**
 * @param {(name: string) => boolean} fits
 * @returns {Match | undefined}
 */
function matchNames(fits) {
  const { thresholds, effects, entity_configs } = namesThat(fits);
  if (thresholds.length + effects.length > 0) return { thresholds, effects };
  return entity_configs.length > 0 ? { entity_configs } : undefined;
}

/**
 * The first that it can be of an id, a name in the config, a key in use, and a part of a name.
 * @param {string} text
 * @param {AbortSignal} signal
 * @returns {Promise<Match>}
 */
async function interpret(text, signal) {
  if (!text) return {};
  if (isId(text)) return { ids: [text] };
  const byKey = { keys: [unquote(text)] };
  const wanted = text.toLowerCase();
  const byName = matchNames((name) => name.toLowerCase() === wanted);
  if (byName) return byName;
  const { ids } = await read(
    "Query",
    { world: state.address.world, ...byKey, without_attributes: true },
    signal,
  );
  return (ids.length === 0 && matchNames((name) => name.toLowerCase().includes(wanted))) || byKey;
}

/**
 * What passes two lists, of which an empty one passes everything.
 * @param {string[]} first
 * @param {string[]} second
 */
function both(first, second) {
  if (first.length === 0 || second.length === 0) return [...first, ...second];
  const common = first.filter((name) => second.includes(name));
  if (common.length === 0) throw new Refusal(0, "No event can pass all of these filters.");
  return common;
}

/** @param {AbortSignal} signal */
async function filter(signal) {
  const { world, kind, types, find } = state.address;
  const match = await interpret(find.trim(), signal);
  const named = [
    ...(match.thresholds?.length ? eventTypes("THRESHOLD", "DESPAWNED") : []),
    ...(match.effects?.length ? eventTypes("EFFECT_APPLIED", "EFFECT_ENDED") : []),
  ];
  const parts = Object.entries(match).filter(([, names]) => names.length > 0);
  // A refusal is about no entity, and would pass every filter.
  const usual = [...ALL_BUT_TIERS, ...(kind || parts.length > 0 ? [] : eventTypes("REFUSED"))];
  const meaning = parts.map(([field, names]) => `${field.replace("_", " ")}: ${names.join(", ")}`);
  showText("events-filter", meaning.join("; "));
  return {
    ...match,
    world,
    despawned_by: match.thresholds,
    entity_configs: both(kind ? [kind] : [], match.entity_configs ?? []),
    types: both(TYPES.get(types) ?? usual, named),
  };
}

function bindText() {
  const input = byId("event-text", "input");
  let typing = 0;
  input.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => amend({ find: input.value }), TYPING_PAUSE);
  });
  when(
    () => state.address.find,
    (find) => {
      input.value = find;
    },
  );
  when(
    () => Object.values(namesThat(() => true)).flat(),
    (names) =>
      patch(
        byId("event-names", "datalist"),
        names.map((name) => new Option(name, name)),
      ),
  );
}

export function startEvents() {
  bindSelect("types", () => [...TYPES.keys()], "all but tiers");
  bindText();
  startEventTable({
    id: "events",
    key: () =>
      worldKey() && [
        worldKey(),
        state.address.kind,
        state.address.types,
        state.address.find && [state.address.find, namesThat(() => true)],
      ],
    filter,
    headings: ["<entity", "<config", "<event", "<cause", "tick", "time"],
    cells: (event) => [
      event.type === "EVENT_TYPE_REFUSED" ? event.key : linkToEntity(event),
      event.entity_config,
      describeOutcome(event),
      describeCause(event),
      count(event.tick),
      duration(event.time),
    ],
    isHeld: () => byId("event-hold", "input").checked,
  });
}
