// What will become of one attribute of an entity, if nothing is done to it. Times are the world's.
import { attributesWrittenBy } from "./actions.js";
import { read } from "./api.js";
import { holds } from "./conditions.js";
import { effectNamed, spell, thresholdsOf } from "./config.js";
import { ALL_BUT_TIERS } from "./event_table.js";
import { secondsIn, toDuration } from "./format.js";
import { state } from "./state.js";

const STEPS = 240;
/** More would only make a line of marks. */
const MOST_PULSES = 120;

/** @typedef {{ time: number, values: Record<string, number> }} Moment */
/** @typedef {{ moments: Moment[], events: WorldEvent[], pulses: { time: number, effect: string }[], isFrozen: boolean }} Future */

/**
 * The forecast has no event for a pulse, so they are counted on from an awake instance's progress, for
 * as long as it stays awake.
 * @param {Instance} instance
 * @param {Entity} entity
 * @param {Moment[]} moments The first is the present.
 */
function pulsesOf(instance, entity, moments) {
  const { every, while: tests = [] } = effectNamed(instance.name) ?? {};
  const now = moments[0].time;
  const endOf = (/** @type {Instance} */ each) =>
    now + (each.time_left ? secondsIn(each.time_left) : Infinity);
  const isAwake = (/** @type {Moment} */ { time, values }) =>
    tests.every((test) =>
      holds(
        test,
        values,
        entity.effects.filter((each) => endOf(each) > time),
      ),
    );
  const last = moments.find((moment) => !isAwake(moment)) ?? moments[moments.length - 1];
  const period = secondsIn(every);
  const first = now - secondsIn(instance.progress) + period;
  // A pulse at the very end still counts.
  const pulses = Math.floor((Math.min(endOf(instance), last.time) + 1e-7 - first) / period) + 1;
  return Array.from({ length: Math.min(pulses, MOST_PULSES) }, (_, i) => ({
    time: first + i * period,
    effect: instance.name,
  }));
}

/**
 * @param {Entity} entity
 * @param {string} attribute
 */
function instancesThatPulse(entity, attribute) {
  return entity.effects.filter(({ name, dormant }) => {
    const { add = [], on_pulse: actions = [] } = effectNamed(name) ?? {};
    const written = [{ set: [], add }, ...actions].flatMap(attributesWrittenBy);
    return !dormant && written.includes(attribute);
  });
}

/**
 * @param {string} id
 * @param {string} attribute
 * @param {number} seconds
 * @param {AbortSignal} signal
 * @returns {Promise<Future | undefined>}
 */
export async function readFuture(id, attribute, seconds, signal) {
  const request = { world: state.address.world, ids: [id], skip_missing: true };
  const present = await read("GetEntities", { ...request, projected: true }, signal);
  const [entity] = present.entities;
  if (!entity) return undefined;
  const pulsing = instancesThatPulse(entity, attribute);
  const tests = pulsing.flatMap(({ name }) => effectNamed(name)?.while ?? []);
  const others = [
    ...tests.flatMap((test) => [test.attribute, test.of]),
    ...thresholdsOf(entity.entity_config).map((test) => test.of),
  ];
  const step = toDuration(seconds / STEPS);
  const { header, entities } = await read(
    "Forecast",
    {
      ...request,
      attributes: [...new Set([attribute, ...others.filter(Boolean).map(spell)])],
      step,
      steps: STEPS,
      types: ALL_BUT_TIERS,
    },
    signal,
  );
  if (entities.length === 0) return undefined;
  const [{ columns, events, despawns_at: end, frozen }] = entities;
  const moments = [{ time: secondsIn(present.header.time), values: entity.attributes }];
  for (let i = 0; i < STEPS && !(end && moments[i].time >= secondsIn(end)); i++) {
    const time = Math.min(
      secondsIn(header.time) + (i + 1) * secondsIn(step),
      end ? secondsIn(end) : Infinity,
    );
    moments.push({
      time,
      values: Object.fromEntries(columns.map((column) => [column.attribute, column.values[i]])),
    });
  }
  return {
    moments,
    events,
    isFrozen: frozen,
    pulses: pulsing.flatMap((instance) => pulsesOf(instance, entity, moments)),
  };
}
