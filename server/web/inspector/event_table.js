// A feed as a table whose rows stand still while they are read.
import { actionsAfter } from "./actions.js";
import { describeTest, describeValue } from "./conditions.js";
import { spell, thresholdOf } from "./config.js";
import { explain } from "./connection.js";
import { byId, make, showTable, showText } from "./dom.js";
import { Feed } from "./feed.js";
import { follow } from "./follow.js";
import { count, exact, TIERS } from "./format.js";

/** @param {WorldEvent} event */
function describeCrossing(event) {
  const test = thresholdOf(event);
  return `${event.entered ? "entered" : "left"} ${event.threshold}${test ? ` (${describeTest(test)})` : ""}`;
}

/**
 * An event's value is not that at the crossing, but that after the update or write which found it.
 * @param {WorldEvent} event One that has happened.
 */
export function describeOutcome(event) {
  if (event.type !== "EVENT_TYPE_THRESHOLD") return describeEvent(event);
  const { entity_config: kind, threshold, entered, value } = event;
  const attribute = spell(thresholdOf(event)?.attribute ?? "");
  const shown = attribute ? describeValue(kind, attribute, { [attribute]: value }) : exact(value);
  return `${entered ? "entered" : "left"} ${threshold}, then at ${shown}`;
}

/**
 * @param {string} text
 * @param {WorldEvent} event
 */
export function withActions(text, event) {
  const actions = actionsAfter(event);
  return make("div", "", text, ...(actions ? [make("div", "action", actions)] : []));
}

/** @param {WorldEvent} event */
export function describeEvent(event) {
  switch (event.type) {
    case "EVENT_TYPE_THRESHOLD":
      return describeCrossing(event);
    case "EVENT_TYPE_SPAWNED":
      return event.count > 1 ? `spawned, in a batch of ${count(event.count)}` : "spawned";
    case "EVENT_TYPE_LOD_CHANGED":
      return `${TIERS[event.previous_lod].name} to ${TIERS[event.lod].name}`;
    case "EVENT_TYPE_EFFECT_ENDED":
      return `${event.effect}${event.source ? ` from ${event.source}` : ""} ended`;
    case "EVENT_TYPE_EFFECT_APPLIED":
      return `${event.effect}${event.source ? ` from ${event.source}` : ""} applied`;
    case "EVENT_TYPE_ARRIVED":
      return "arrived";
    case "EVENT_TYPE_DESPAWNED":
      return event.threshold ? `despawned by ${event.threshold}` : "despawned";
    case "EVENT_TYPE_REFUSED":
      return `scheduled commands refused: ${event.reason}`;
    default:
      return event.type;
  }
}

/** @param {WorldEvent} event */
export const describeCause = ({ cause }) =>
  [cause?.effect, cause?.source].filter(Boolean).join(" from ");

/** @param {string[]} names Such as THRESHOLD. */
export const eventTypes = (...names) => names.map((name) => `EVENT_TYPE_${name}`);
export const ALL_BUT_TIERS = eventTypes(
  "THRESHOLD",
  "SPAWNED",
  "DESPAWNED",
  "EFFECT_APPLIED",
  "EFFECT_ENDED",
  "ARRIVED",
);

/**
 * @param {HTMLElement} box
 * @returns {() => boolean}
 */
function watchReader(box) {
  let isPointedAt = false;
  for (const type of ["pointerenter", "pointerleave"]) {
    box.addEventListener(type, () => {
      isPointedAt = type === "pointerenter";
    });
  }
  return () => isPointedAt || box.scrollTop > 0 || box.querySelector(":focus-visible") !== null;
}

/** @param {Feed} feed */
function noteOf(feed) {
  if (feed.isOverrun) return "held; many are new";
  if (feed.waiting.length > 0) return `held; ${count(feed.waiting.length)} new`;
  if (feed.rows.length > 0) return "";
  return feed.olderToken ? "none lately" : "none yet";
}

/**
 * @typedef {object} EventTable
 * @property {string} id Of the table. Those of its box, note and button add -box, -note and -older.
 * @property {() => unknown} key All that the filter depends on.
 * @property {(signal: AbortSignal) => Promise<object>} filter
 * @property {string[]} headings
 * @property {(event: WorldEvent) => import("./dom.js").Content[]} cells
 * @property {() => boolean} [isHeld]
 */

/** @param {EventTable} table */
export function startEventTable({ id, key, filter, headings, cells, isHeld }) {
  const [box, older] = [byId(`${id}-box`, "div"), byId(`${id}-older`, "button")];
  const isRead = watchReader(box);
  /** @type {Feed | undefined} */
  let feed;

  const show = () => {
    showTable(
      id,
      headings,
      (feed?.rows ?? []).map((row) => (typeof row === "string" ? row : cells(row))),
    );
    showText(`${id}-note`, feed ? noteOf(feed) : "");
    older.hidden = !feed?.olderToken;
  };
  const fail = (/** @type {Error} */ error) => showText(`${id}-note`, explain(error));
  const clear = () => {
    feed = undefined;
    show();
  };
  /** @param {AbortSignal} signal */
  const load = async (signal) => {
    const own = feed ?? new Feed(await filter(signal));
    // An empty table has no rows that could move.
    await own.refresh(() => (isRead() && own.rows.length > 0) || Boolean(isHeld?.()), signal);
    feed = own;
    show();
  };
  follow({ key, interval: 400, clear, load, fail });
  older.addEventListener("click", () => feed?.readOlder().then(show, fail));
}
