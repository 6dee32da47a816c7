// The lines and marks of an entity's plot. Their x counts in seconds from the present.
import { actionsAfter } from "./actions.js";
import { describeTest, limitOf } from "./conditions.js";
import { spell, thresholdsOf } from "./config.js";
import { describeEvent } from "./event_table.js";
import { secondsIn, TIERS } from "./format.js";

/** @typedef {{ time: number, stored: Record<string, number>, present: Record<string, number> }} Sample */
/** @typedef {Point & { text?: string }} Mark */
/**
 * @typedef {object} Plot
 * @property {Entity} entity
 * @property {string} attribute
 * @property {Sample[]} samples The last is the present.
 * @property {import("./future.js").Future} future
 * @property {Interval} span Of x.
 */

const PULSE_COLOUR = "#a06be0";
const ACTION_COLOUR = "#12a594";

/**
 * @param {string} label
 * @param {string} colour
 * @param {Mark[]} data
 * @param {object} style
 */
const series = (label, colour, data, style) => ({
  label,
  data,
  borderColor: colour,
  backgroundColor: colour,
  pointStyle: "line",
  ...style,
});

const nowOf = (/** @type {Plot} */ { samples }) => samples[samples.length - 1].time;
const thresholdsOn = (/** @type {Plot} */ { entity, attribute }) =>
  thresholdsOf(entity.entity_config).filter((test) => spell(test.attribute) === attribute);

/** @param {Plot} plot */
function curves(plot) {
  const { attribute, samples, future, span } = plot;
  const past = (/** @type {"stored" | "present"} */ view) =>
    samples.map((sample) => ({ x: sample.time - nowOf(plot), y: sample[view][attribute] }));
  const ahead = future.moments.map(({ time, values }) => ({
    x: time - nowOf(plot),
    y: values[attribute],
  }));
  // Nothing is known of a long time between two samples, as after a fast-forward, so it has no line.
  const segment = {
    borderColor: (/** @type {{ p1DataIndex: number }} */ { p1DataIndex: i }) =>
      samples[i].time - samples[i - 1].time > -span.min / 5 ? "transparent" : undefined,
  };
  return [
    series("stored", TIERS.LOD_OFF.colour, past("stored"), { stepped: true, order: 1, segment }),
    series("past", TIERS.LOD_LOW.colour, past("present"), { segment }),
    series(future.isFrozen ? "if it thawed" : "forecast", TIERS.LOD_LOW.colour, ahead, {
      borderDash: [4, 3],
    }),
  ];
}

/**
 * A limit that is a share of another attribute moves with that.
 * @param {Plot} plot
 */
function levels(plot) {
  const { samples, future, span } = plot;
  const moments = [
    ...samples.map(({ time, present }) => ({ time, values: present })),
    ...future.moments,
  ];
  return thresholdsOn(plot).map((test) => {
    const text = `${test.name}: ${describeTest(test)}`;
    const data = test.of
      ? moments.map(({ time, values }) => ({
          x: time - nowOf(plot),
          y: limitOf(test, values),
          text,
        }))
      : [span.min, span.max].map((x) => ({ x, y: limitOf(test, {}), text }));
    return series(test.name, TIERS.LOD_HIGH.colour, data, {
      borderWidth: 1,
      borderDash: [2, 3],
      stepped: true,
    });
  });
}

/** @param {Plot} plot */
function crossings(plot) {
  const { events, moments } = plot.future;
  return events.flatMap((event) => {
    const test = thresholdsOn(plot).find(({ name }) => name === event.threshold);
    if (!test || event.type !== "EVENT_TYPE_THRESHOLD") return [];
    const time = secondsIn(event.time);
    const { values } = moments.find((moment) => moment.time >= time) ?? moments[moments.length - 1];
    return [{ x: time - nowOf(plot), y: limitOf(test, values), text: describeEvent(event) }];
  });
}

/**
 * The forecast does not say what the value is between its steps, so the marks of effects stand on an
 * axis of their own, along the foot.
 * @param {Plot} plot
 */
function marks(plot) {
  const { events, pulses } = plot.future;
  const atFoot = (/** @type {number} */ time, /** @type {string} */ text) => ({
    x: time - nowOf(plot),
    y: 0,
    text,
  });
  const ends = events
    .filter(({ type }) => type === "EVENT_TYPE_EFFECT_ENDED")
    .map((event) => atFoot(secondsIn(event.time), describeEvent(event)));
  const beats = pulses.map(({ time, effect }) => atFoot(time, `${effect} pulses`));
  const actions = events
    .filter(actionsAfter)
    .map((event) => ({ ...atFoot(secondsIn(event.time), actionsAfter(event)), y: 2 }));
  const dots = { showLine: false, pointRadius: 5 };
  return [
    series("crossing", TIERS.LOD_HIGH.colour, crossings(plot), { ...dots, pointStyle: "rectRot" }),
    series("pulse", PULSE_COLOUR, beats, {
      ...dots,
      yAxisID: "foot",
      pointStyle: "circle",
      pointRadius: 2.5,
    }),
    series("effect ends", TIERS.LOD_MEDIUM.colour, ends, {
      ...dots,
      yAxisID: "foot",
      pointStyle: "triangle",
    }),
    series("action", ACTION_COLOUR, actions, { ...dots, yAxisID: "foot", pointStyle: "star" }),
  ].filter(({ data }) => data.length > 0);
}

export const seriesOf = (/** @type {Plot} */ plot) => [
  ...curves(plot),
  ...levels(plot),
  ...marks(plot),
];
