// The list of worlds, the one that is shown, and whether the server is there at all.
import { call, poll, Refusal } from "./api.js";
import { byId, make, patch, showFacts, showOptions, showTable } from "./dom.js";
import { clock, count, duration, number } from "./format.js";
import { addressOf, announce, fromAddress, link, state } from "./state.js";

const MOST_ROWS = 200;
const chooser = byId("world", "select");

/** @param {string} text Empty if all is well. */
function showProblem(text) {
  Object.assign(byId("problem", "p"), { textContent: text, hidden: !text });
  document.body.classList.toggle("stale", Boolean(text));
}

/** @param {WorldSummary[]} worlds */
function showList(worlds) {
  showOptions(
    chooser,
    worlds.map(({ name }) => name),
  );
  const rows = worlds
    .slice(0, MOST_ROWS)
    .map((world) => [
      link(world.name, { world: world.name }),
      world.problem ? make("span", "alarm", "failed") : clock(world),
      count(world.header?.tick ?? 0),
      duration(world.header?.time),
      count(world.entity_count),
    ]);
  showTable("worlds", ["<world", "<clock", "tick", "time", "entities"], rows);
}

/**
 * @param {World} world
 * @param {string} problem
 */
function showWorld(world, problem) {
  const scale = world.time_scale === 1 ? "" : ` × ${number(world.time_scale)}`;
  showFacts("facts", {
    entities: count(world.entity_count),
    clock: `${clock(world)}${scale}, ${world.tick_rate} Hz`,
    tick: count(world.header.tick),
    time: duration(world.header.time),
  });
  const warnings = [problem, ...world.warnings].filter(Boolean);
  patch(
    byId("warnings", "ul"),
    warnings.map((warning) => make("li", "", warning)),
  );
  const kinds = world.populations.map((population) => population.entity_config);
  showOptions(byId("kind", "select"), kinds, "all entity configs");
}

/** @param {string} name */
function switchTo(name) {
  if (name === state.name) return;
  chooser.value = name;
  Object.assign(state, { name, world: undefined, entity: undefined, ranges: new Map() });
  document.title = `${name} · Tickwell`;
  byId("kind", "select").value = "";
  announce("switch");
}

async function refresh() {
  const { worlds } = await call("ListWorlds", {});
  showList(worlds);
  const first = worlds.find(({ name }) => name === "default") ?? worlds[0];
  const name = fromAddress("world") || state.name || first?.name;
  if (!name) throw new Refusal("There is no world yet. `tickwell create FILE` makes one.");
  switchTo(name);
  state.world = await call("GetWorld", { world: name, with_frames: true });
  showWorld(state.world, worlds.find((world) => world.name === name)?.problem ?? "");
  showProblem("");
  announce("refresh");
}

export function startWorlds() {
  const refreshNow = poll(500, refresh, (error) => {
    showProblem(error instanceof Refusal ? error.message : "The connection is lost. Trying again…");
  });
  addEventListener("hashchange", refreshNow);
  chooser.addEventListener("change", () => location.assign(addressOf({ world: chooser.value })));
  for (const id of ["kind", "projected"])
    byId(id, "input").addEventListener("change", () => announce("filter"));
}
