// The auras that the chosen entity carries, and the carriers of those that reach it.
import { read } from "./api.js";
import { effectNamed, effectsGranting, spell } from "./config.js";
import { follow } from "./follow.js";
import { isId } from "./format.js";
import { state, update, worldKey } from "./state.js";

const MOST_CANDIDATES = 100;

/**
 * Those that are awake, each with the source that it grants under.
 * @param {Entity} entity
 */
export const aurasOf = (entity) =>
  entity.effects.flatMap(({ name, source, dormant }) => {
    const aura = effectNamed(name)?.aura;
    return aura && !dormant ? [{ ...aura, name, source: source || entity.key || entity.id }] : [];
  });

/**
 * @param {Entity} carrier
 * @param {Instance} instance
 * @param {Entity} entity That has it.
 */
function grants(carrier, instance, entity) {
  const agreeOn = (/** @type {string} */ name) =>
    carrier.attributes[spell(name)] === entity.attributes[spell(name)];
  return aurasOf(carrier).some(
    (aura) =>
      aura.effect === instance.name &&
      aura.source === instance.source &&
      (aura.include_self || carrier.id !== entity.id) &&
      (!aura.same || agreeOn(aura.same)) &&
      !(aura.other && agreeOn(aura.other)),
  );
}

/**
 * A granted instance's source names its carrier, unless the aura's own instance has a source.
 * @param {Instance} instance
 * @param {Entity} entity
 * @param {AbortSignal} signal
 */
async function findCarrier(instance, entity, signal) {
  const request = { world: state.address.world, projected: true };
  const among = async (/** @type {object} */ named) => {
    const reply = await read("GetEntities", { ...request, ...named, skip_missing: true }, signal);
    return reply.entities.find((each) => grants(each, instance, entity));
  };
  const { source } = instance;
  let carrier = await among({ keys: [source], ids: isId(source) ? [source] : [] });
  for (const { name, aura } of effectsGranting(instance.name)) {
    if (carrier) break;
    const near =
      aura?.radius === undefined ? undefined : { entity: entity.id, radius: aura.radius };
    const filter = { near, where: [{ has_effect: name }], page_size: MOST_CANDIDATES };
    const { ids } = await read(
      "Query",
      { ...request, ...filter, without_attributes: true },
      signal,
    );
    if (ids.length > 0) carrier = await among({ ids });
  }
  return carrier;
}

const granted = () =>
  state.entity?.effects.filter(({ name }) => effectsGranting(name).length > 0) ?? [];

export function followCarriers() {
  const forget = () => update({ carriers: new Map() });
  follow({
    key: () =>
      granted().length > 0
        ? [worldKey(), state.entity?.id, granted().map(({ name, source }) => [name, source])]
        : undefined,
    interval: 1_000,
    clear: forget,
    load: async (signal) => {
      const [{ entity }, carriers] = [state, new Map()];
      for (const instance of granted()) {
        const carrier = entity && (await findCarrier(instance, entity, signal));
        if (carrier) carriers.set(instance.name, carrier);
      }
      update({ carriers });
    },
    fail: forget,
  });
}
