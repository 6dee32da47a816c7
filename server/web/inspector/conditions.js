// The tests of thresholds and effects: whether they hold, how they read, and what they do to a number
// that is shown beside them.
import { attributes, effectNamed, effects, spell, thresholdsOf } from "./config.js";
import { exact, numberBeside } from "./format.js";

/** @typedef {Record<string, number>} Values By attribute. */

/** @type {Record<Comparison, (value: number, limit: number) => boolean>} */
const COMPARISONS = {
  below: (value, limit) => value < limit,
  at_most: (value, limit) => value <= limit,
  at_least: (value, limit) => value >= limit,
  above: (value, limit) => value > limit,
  equals: (value, limit) => value === limit,
  not_equals: (value, limit) => value !== limit,
};

/** @param {Test} test Of an attribute. */
function comparisonOf(test) {
  const names = /** @type {Comparison[]} */ (Object.keys(COMPARISONS));
  return names.find((name) => name in test) ?? "below";
}

/**
 * NaN if it depends on a value that is not given.
 * @param {Test} test
 * @param {Values} values
 */
export const limitOf = (test, values) =>
  Number(test[comparisonOf(test)]) * (test.of ? values[spell(test.of)] : 1);

/**
 * @param {Test} test
 * @param {Values} values
 * @param {Instance[]} instances
 */
export function holds(test, values, instances) {
  const has = (/** @type {string} */ effect) => instances.some(({ name }) => name === effect);
  if (test.has_effect) return has(test.has_effect);
  if (test.lacks_effect) return !has(test.lacks_effect);
  return COMPARISONS[comparisonOf(test)](values[spell(test.attribute)], limitOf(test, values));
}

/** @param {Test} test */
export function describeTest(test) {
  if (test.has_effect) return `the effect ${test.has_effect}`;
  if (test.lacks_effect) return `no ${test.lacks_effect}`;
  const comparison = comparisonOf(test);
  const limit = exact(Number(test[comparison])) + (test.of ? ` × ${spell(test.of)}` : "");
  return `${spell(test.attribute)} ${comparison.replace("_", " ")} ${limit}`;
}

/**
 * Rounds a value no further than keeps it on its side of each test and bound.
 * @param {string} kind
 * @param {string} attribute
 * @param {Values} values
 */
export function describeValue(kind, attribute, values) {
  const tests = [...thresholdsOf(kind), ...effects().flatMap((effect) => effect.while)];
  const value = values[attribute];
  // The reader works other limits out from this one.
  if (tests.some((test) => spell(test.of) === attribute)) return exact(value);
  const limits = tests
    .filter((test) => spell(test.attribute) === attribute)
    .map((test) => limitOf(test, values));
  if (limits.some(Number.isNaN)) return exact(value);
  const {
    min,
    max,
    max_attribute: bound = "",
  } = attributes().find(({ name }) => name === attribute) ?? {};
  return numberBeside(value, [
    ...limits,
    ...[min, max, values[spell(bound)]].filter((end) => end !== undefined),
  ]);
}

/**
 * @param {Instance} instance A dormant one.
 * @param {Entity} entity
 */
export function whyDormant(instance, entity) {
  const effect = effectNamed(instance.name);
  const siblings = entity.effects.filter(({ name }) => name === instance.name);
  if (effect?.stacking === "STACKING_QUEUE" && instance !== siblings[0])
    return "it waits its turn in the queue";
  const strongest = siblings.reduce((best, each) => (each.strength > best.strength ? each : best));
  if (effect?.stacking === "STACKING_STRONGEST" && instance !== strongest)
    return `${strongest.strength > instance.strength ? "a stronger" : "an older"} one is in front`;
  const failing = (effect?.while ?? []).filter(
    (test) => !holds(test, entity.attributes, entity.effects),
  );
  return failing.length > 0
    ? `it needs ${failing.map(describeTest).join(" and ")}`
    : "until the next update";
}
