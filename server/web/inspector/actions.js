// How the config's actions read. They raise no events of their own, so they are told beside the events
// that start them.
import { describeTest } from "./conditions.js";
import { effectNamed, spell, thresholdOf } from "./config.js";
import { exact, number } from "./format.js";

const describeAmount = (/** @type {Amount} */ { amount, of }) =>
  exact(amount) + (of ? ` × ${spell(of)}` : "");

/** @param {Action} action */
function describeAction(action) {
  const conditions = [
    ...(action.require.length > 0
      ? [`with ${action.require.map(describeTest).join(" and ")}`]
      : []),
    ...(action.chance === undefined ? [] : [`at a chance of ${number(100 * action.chance)}%`]),
    ...(action.repeat ? ["again and again"] : []),
  ];
  const writes = [
    ...action.set.map((each) => `set ${spell(each.attribute)} to ${describeAmount(each)}`),
    ...action.add.map((each) => `add ${describeAmount(each)} to ${spell(each.attribute)}`),
    ...action.remove_effects.map((name) => `remove ${name}`),
    ...action.apply_effects.map(({ name }) => `apply ${name}`),
  ];
  return [...conditions, ...writes].join(", ");
}

/** Empty if there are none. */
export const describeActions = (/** @type {Action[]} */ actions = []) =>
  actions.map(describeAction).join("; ");

/**
 * Empty if it starts none. The event of an effect's end does not say whether that was removed.
 * @param {WorldEvent} event
 */
export function actionsAfter(event) {
  if (event.type === "EVENT_TYPE_THRESHOLD")
    return describeActions(thresholdOf(event)?.[event.entered ? "on_enter" : "on_exit"]);
  const onEnd = event.type === "EVENT_TYPE_EFFECT_ENDED" && effectNamed(event.effect)?.on_end;
  return onEnd && onEnd.length > 0 ? `on running out: ${describeActions(onEnd)}` : "";
}

/** @param {Pick<Action, "set" | "add">} write */
export const attributesWrittenBy = ({ set, add }) =>
  [...set, ...add].map(({ attribute }) => spell(attribute));
