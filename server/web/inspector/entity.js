// The panel of the chosen entity. Its stored values move in steps, at its tier's cadence, and its
// present ones smoothly.
import { Refusal, read } from "./api.js";
import { followCarriers } from "./auras.js";
import { byId, showText } from "./dom.js";
import { showEntity } from "./entity_tables.js";
import {
  ALL_BUT_TIERS,
  describeCause,
  describeOutcome,
  startEventTable,
  withActions,
} from "./event_table.js";
import { follow } from "./follow.js";
import { duration, isId, secondsIn, unquote } from "./format.js";
import { chosenEntity, go, state, update, worldKey } from "./state.js";
import { addSample, startTimeline } from "./timeline.js";

const entityKey = () => worldKey() && chosenEntity() && [worldKey(), chosenEntity()];

/** @param {string} text Why there is no entity to show. */
function showAbsence(text) {
  showText("entity-note", text);
  byId("entity", "div").hidden = true;
  if (state.entity) update({ entity: undefined });
}

/** @param {AbortSignal} signal */
async function load(signal) {
  const request = { ...chosenEntity(), skip_missing: true };
  const [last, present] = await Promise.all(
    [false, true].map((projected) => read("GetEntities", { ...request, projected }, signal)),
  );
  signal.throwIfAborted();
  const [[stored], [entity]] = [last.entities, present.entities];
  if (!stored || !entity) {
    const { id, key } = state.address;
    return showAbsence(`There is no entity ${id || key}. If it was despawned, its events say why.`);
  }
  showText("entity-note", "");
  byId("entity", "div").hidden = false;
  update({ entity });
  showEntity(stored, entity);
  addSample({
    time: secondsIn(present.header.time),
    stored: stored.attributes,
    present: entity.attributes,
  });
}

function clear() {
  showAbsence(entityKey() ? "" : "Click an entity on the map, or give its id or key.");
  byId("history-part", "div").hidden = !entityKey();
}

function startFinding() {
  byId("find", "form").addEventListener("submit", (event) => {
    event.preventDefault();
    const text = byId("find-text", "input").value.trim();
    const entity = isId(text) ? { id: text, key: "" } : { id: "", key: unquote(text) };
    go({ ...entity, plot: "", view: "" });
  });
  addEventListener("click", ({ target }) => {
    if (!(target instanceof Element) || !target.matches("#events .to-entity")) return;
    byId("entity-panel", "section").scrollTop = 0;
    byId("find", "form").scrollIntoView();
    byId("entity-panel", "section").focus({ preventScroll: true });
  });
}

export function startEntity() {
  startTimeline();
  followCarriers();
  startFinding();
  follow({
    key: entityKey,
    interval: 100,
    clear,
    load,
    fail: (error) => error instanceof Refusal && showAbsence(error.message),
  });
  startEventTable({
    id: "history",
    key: entityKey,
    filter: async () => ({ ...chosenEntity(), types: ALL_BUT_TIERS }),
    headings: ["<event", "<cause", "time"],
    cells: (event) => [
      withActions(describeOutcome(event), event),
      describeCause(event),
      duration(event.time),
    ],
  });
}
