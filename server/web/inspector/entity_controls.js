// The controls that act on the chosen entity.
import { change } from "./api.js";
import { attributesOf, canWalk, effects, effectsGranting } from "./config.js";
import { byId, showOptions } from "./dom.js";
import { exact, number } from "./format.js";
import { onUse, perform, whyNot } from "./rights.js";
import { state, when, worldKey } from "./state.js";

const walkButton = byId("walk", "button");

const walkerId = () =>
  state.entity && canWalk(state.entity.entity_config) && !whyNot("write")
    ? state.entity.id
    : undefined;

/** @param {boolean} isAwaited Whether the next click on the map is a destination. */
function awaitDestination(isAwaited) {
  walkButton.setAttribute("aria-pressed", String(isAwaited));
  walkButton.replaceChildren(isAwaited ? "Click on the map…" : "Walk to…");
}

const awaitsDestination = () => walkButton.getAttribute("aria-pressed") === "true";

/**
 * Sends the chosen entity there, at its height, if that is what a click means.
 * @param {Point} place
 * @param {boolean} isShifted
 * @returns {boolean} Whether it does.
 */
export function walkOnClick({ x, y }, isShifted) {
  const id = walkerId();
  if (!id || !(isShifted || awaitsDestination())) return false;
  awaitDestination(false);
  perform("entity-outcome", async (world) => {
    await change("Walk", { world, ids: [id], waypoints: [{ x: [x], y: [y] }] });
    return `Sent to ${number(x)}; ${number(y)}.`;
  });
  return true;
}

function startWalking() {
  when(
    () => [worldKey(), walkerId()],
    () => awaitDestination(false),
  );
  when(
    () => [
      Boolean(state.entity && canWalk(state.entity.entity_config)),
      Boolean(state.entity?.route),
    ],
    ([isWalker, walks]) => {
      walkButton.hidden = !isWalker;
      byId("stop-walk", "button").hidden = !walks;
    },
  );
  walkButton.addEventListener("click", () => {
    awaitDestination(!awaitsDestination());
    if (awaitsDestination()) byId("map", "canvas").focus();
  });
  addEventListener("keydown", ({ key }) => key === "Escape" && awaitDestination(false));
  onUse("stop-walk", "entity-outcome", (world) =>
    change("Walk", { world, ids: [state.entity?.id] }),
  );
}

/** @param {object} writes */
const modify = (writes) =>
  change("Modify", {
    world: state.address.world,
    ids: [state.entity?.id],
    source: "inspector",
    ...writes,
  });

export function startEntityControls() {
  startWalking();
  const [attribute, effect] = [byId("hit-attribute", "select"), byId("effect", "select")];
  when(
    () => attributesOf(state.entity),
    (names) => {
      showOptions(attribute, names);
      byId("hit", "form").hidden = names.length === 0;
    },
  );
  when(
    () =>
      effects()
        .map(({ name }) => name)
        .filter((name) => effectsGranting(name).length === 0),
    (names) => {
      showOptions(effect, names);
      byId("apply-effect", "form").hidden = names.length === 0;
    },
  );
  when(
    () => state.entity?.id,
    () => byId("entity-outcome", "p").replaceChildren(),
  );
  onUse("hit", "entity-outcome", async () => {
    const amount = byId("hit-amount", "input").valueAsNumber;
    const name = attribute.value;
    const { columns } = await modify({
      add: [{ attribute: name, values: [amount] }],
      return_attributes: [name],
    });
    const value = columns?.[0].values?.[0];
    return value === undefined
      ? "It was gone before the hit."
      : `That left ${name} at ${exact(value)}.`;
  });
  onUse("apply-effect", "entity-outcome", async () => {
    await modify({ apply_effects: [{ name: effect.value }] });
    return `Applied ${effect.value}.`;
  });
}
