// What the entity panel says in words and numbers. States and present values come from one reply, so
// they agree.
import { describeActions } from "./actions.js";
import { describeTest, describeValue, whyDormant } from "./conditions.js";
import { attributesOf, effectNamed, effectsGranting, thresholdsOf } from "./config.js";
import { byId, make, patch, showFacts, showTable } from "./dom.js";
import { duration, number, secondsIn, span, tier } from "./format.js";
import { linkToEntity } from "./navigation.js";
import { state } from "./state.js";

/** @param {Route} route */
function describeRoute({ waypoints, loop, pace, arrives_at: arrival }) {
  const { x, y } = waypoints[waypoints.length - 1];
  const wait = secondsIn(arrival) - secondsIn(state.world?.header.time);
  const way = loop ? `a loop of ${waypoints.length}` : `to ${number(x)}; ${number(y)}`;
  return `${way}, at ${number(pace)}/s${arrival ? `, for ${span(Math.max(0, wait))}` : ""}`;
}

/**
 * @param {Entity} stored
 * @param {Entity} entity
 */
function showIdentity(stored, entity) {
  const { x, y, z } = entity.position;
  const population = state.world?.populations.find(
    (each) => each.entity_config === entity.entity_config,
  );
  const hasLod = population?.tier_distances.length !== 0;
  showFacts("entity-facts", {
    [entity.key ? "id, key" : "id"]: [entity.id, entity.key].filter(Boolean).join(", "),
    config: entity.entity_config,
    [entity.pinned_lod === "LOD_UNSPECIFIED" ? "tier" : "pinned"]: hasLod
      ? tier(entity.lod)
      : "no LOD",
    [z ? "x; y; height" : "x; y"]: (z ? [x, y, z] : [x, y]).map(number).join("; "),
    "last update": stored.pending === "0s" ? "now" : `${duration(stored.pending)} ago`,
    ...(entity.route && { walks: describeRoute(entity.route) }),
  });
}

/** @param {Entity} entity */
function showThresholds(entity) {
  const tests = thresholdsOf(entity.entity_config);
  const chips = entity.thresholds.map(({ name, holds, flips_in: flip }) => {
    const test = tests.find((each) => each.name === name);
    const change = flip ? `, ${holds ? "ends" : "begins"} in ${duration(flip)}` : "";
    return make(
      "li",
      holds ? "chip on" : "chip",
      make("b", "", `${holds ? "✓" : "not"} ${name}`),
      ` (${test ? describeTest(test) : "changed"})${change}`,
    );
  });
  patch(byId("entity-states", "ul"), chips);
}

/**
 * @param {Entity} stored
 * @param {Entity} entity
 */
function showValues(stored, entity) {
  const names = attributesOf(entity);
  const hasStats = Object.keys(entity.base_attributes).length > 0;
  const rows = names.map((name) => {
    const shown = (/** @type {Record<string, number>} */ values) =>
      Object.hasOwn(values, name)
        ? describeValue(entity.entity_config, name, { ...entity.attributes, ...values })
        : "";
    const rule = entity.regeneration?.rules.find(({ target }) => target === name);
    return [
      name,
      shown(entity.attributes),
      ...(hasStats ? [shown(entity.base_attributes)] : []),
      shown(stored.attributes),
      rule ? `${number(rule.rate)}/s` : "",
      rule && rule.remainder !== "0s" ? duration(rule.remainder) : "",
    ];
  });
  showTable(
    "entity-values",
    ["<attribute", "now", ...(hasStats ? ["base"] : []), "stored", "rate", "remainder"],
    rows,
  );
}

/**
 * @param {Instance} instance
 * @param {Entity} entity
 */
function describeState(instance, entity) {
  if (instance.dormant) return `dormant: ${whyDormant(instance, entity)}`;
  const period = effectNamed(instance.name)?.every;
  const wait = secondsIn(period) - secondsIn(instance.progress);
  const pulsesAgain = period && (!instance.time_left || wait <= secondsIn(instance.time_left));
  return pulsesAgain ? `pulses in ${span(wait)}` : "awake";
}

/** @param {Instance} instance */
function describeSource({ name, source }) {
  if (effectsGranting(name).length === 0) return source;
  const carrier = state.carriers.get(name);
  if (!carrier) return `granted by an aura of ${source}`;
  return make(
    "span",
    "",
    carrier.key ? "granted by " : `granted by ${carrier.entity_config} `,
    linkToEntity(carrier),
  );
}

/**
 * What it does by itself.
 * @param {Instance} instance
 */
function describeDeeds({ name }) {
  const { aura, on_pulse: onPulse, on_end: onEnd } = effectNamed(name) ?? {};
  const reach = aura?.radius === undefined ? "everywhere" : `within ${number(aura.radius)}`;
  const lines = [
    aura && `grants ${aura.effect} ${reach}`,
    onPulse?.length && `on each pulse: ${describeActions(onPulse)}`,
    onEnd?.length && `on running out: ${describeActions(onEnd)}`,
  ];
  return lines.flatMap((line) => (line ? [make("div", "action", line)] : []));
}

/** @param {Entity} entity */
function showInstances(entity) {
  const rows = entity.effects.map((instance) => [
    instance.name + (instance.strength === 1 ? "" : ` × ${number(instance.strength)}`),
    describeSource(instance),
    instance.time_left ? duration(instance.time_left) : "no end",
    make("div", "", describeState(instance, entity), ...describeDeeds(instance)),
  ]);
  showTable("entity-effects", ["<effect", "<source", "left", "<state"], rows);
}

/**
 * @param {Entity} stored As of its last update.
 * @param {Entity} entity As it is at present.
 */
export function showEntity(stored, entity) {
  showIdentity(stored, entity);
  showThresholds(entity);
  showInstances(entity);
  showValues(stored, entity);
}
