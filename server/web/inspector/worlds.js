// The list of worlds, and the one that is on show.
import { NOT_FOUND, Refusal, read } from "./api.js";
import { kinds } from "./config.js";
import { awaitSignOfLife, explain, showProblem } from "./connection.js";
import { byId, make, patch, showFacts, showTable, showText } from "./dom.js";
import { follow } from "./follow.js";
import { ownForks } from "./forks.js";
import { clock, count, duration, number } from "./format.js";
import { bindSelect, link } from "./navigation.js";
import { amend, go, state, unknownWorld, update, when } from "./state.js";

const MOST_ROWS = 200;

/** @param {WorldSummary[]} worlds */
function showList(worlds) {
  const rows = worlds
    .slice(0, MOST_ROWS)
    .map((world) => [
      link(world.name, { world: world.name }),
      world.problem ? make("span", "alarm", world.lag ? "catching up" : "failed") : clock(world),
      count(world.header?.tick ?? 0),
      duration(world.header?.time),
      count(world.entity_count),
    ]);
  const rest = worlds.length - rows.length;
  const remark =
    rest > 0 ? [`${count(rest)} more are not listed. The chooser at the top has all.`] : [];
  showTable("worlds", ["<world", "<clock", "tick", "time", "entities"], [...remark, ...rows]);
}

/** @param {World | undefined} world */
function factsOf(world) {
  if (!world) return {};
  const scale = world.time_scale === 1 ? "" : ` × ${number(world.time_scale)}`;
  return {
    entities: count(world.entity_count),
    clock: `${clock(world)}${scale}, ${world.tick_rate} Hz`,
    tick: count(world.header.tick),
    time: duration(world.header.time),
    ...(world.lag && { lag: duration(world.lag) }),
  };
}

function warnings() {
  const problem = state.worlds.find(({ name }) => name === state.address.world)?.problem;
  return [...(problem ? [problem] : []), ...(state.world?.warnings ?? [])];
}

/** @type {Map<string, string>} The identity that each name had when it was last on show. */
const identities = new Map();

/** @param {string} text */
function announce(text) {
  showText("notice-text", text);
  byId("notice", "div").hidden = !text;
}

/** @param {World} world */
function takeWorld(world) {
  const name = state.address.world;
  const isReplaced = (identities.get(name) ?? world.identity) !== world.identity;
  identities.set(name, world.identity);
  if (isReplaced) announce(`Another world has replaced ${name}. What you see now is the new one.`);
  update({ ...(isReplaced && unknownWorld()), world });
}

/** @param {AbortSignal} signal */
async function load(signal) {
  const { worlds } = await read("ListWorlds", {}, signal);
  update({ worlds });
  showList(worlds);
  const { world } = state.address;
  if (!world) {
    const first = worlds.find(({ name }) => name === "default") ?? worlds[0];
    if (!first)
      throw new Refusal(NOT_FOUND, "There is no world yet. `tickwell create FILE` makes one.");
    return amend({ world: first.name });
  }
  takeWorld(await read("GetWorld", { world, with_frames: true }, signal));
  showProblem("");
}

/** @param {Error} error */
function fail(error) {
  showProblem(explain(error));
  const isGone = error instanceof Refusal && error.code === NOT_FOUND;
  if (isGone && state.world) update(unknownWorld());
  const { world } = state.address;
  const source = isGone && ownForks.get(world)?.source;
  if (!source) return;
  amend({ ...state.address, world: source });
  announce(`The fork ${world} is deleted. This is the world that it was made from.`);
}

export function startWorlds() {
  follow({
    key: () => state.address.world,
    interval: 500,
    clear: () => announce(""),
    load: (signal) => awaitSignOfLife(load(signal)),
    fail,
  });
  byId("dismiss", "button").addEventListener("click", () => announce(""));
  bindSelect("world", () => state.worlds.map(({ name }) => name));
  bindSelect("kind", () => kinds().map(({ name }) => name), "all entity configs");
  when(
    () => factsOf(state.world),
    (facts) => showFacts("facts", /** @type {Record<string, string>} */ (facts)),
  );
  when(warnings, (all) =>
    patch(
      byId("warnings", "ul"),
      all.map((warning) => make("li", "", warning)),
    ),
  );

  const projected = byId("projected", "input");
  projected.addEventListener("change", () => go({ projected: projected.checked ? "1" : "" }));
  when(
    () => state.address,
    (address) => {
      projected.checked = Boolean(address.projected);
      document.title = [address.key || address.id, address.world, "Tickwell"]
        .filter(Boolean)
        .join(" · ");
    },
  );
}
