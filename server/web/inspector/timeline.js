// The plot of an entity's past beside its future.
import { describeValue } from "./conditions.js";
import {
  attributeNames,
  attributesOf,
  effectNamed,
  effects,
  effectsGranting,
  spell,
} from "./config.js";
import { explain } from "./connection.js";
import { byId, make, patch, showText } from "./dom.js";
import { describeEvent, withActions } from "./event_table.js";
import { follow } from "./follow.js";
import { secondsIn, span } from "./format.js";
import { readFuture } from "./future.js";
import { bindSelect } from "./navigation.js";
import { seriesOf } from "./series.js";
import { canonical, go, state, when, worldKey } from "./state.js";

const SECONDS_AHEAD = [10, 60, 600, 3_600, 28_800, 86_400];
const SAMPLES_IN_PAST = 300;
const MOST_COMING = 4;

const NO_FUTURE = { moments: [], events: [], pulses: [], isFrozen: false };

/** @typedef {import("./series.js").Sample} Sample */
/** @typedef {import("./series.js").Mark} Mark */

/** @type {Sample[]} */
let samples = [];
/** @type {import("./future.js").Future | undefined} */
let future;
/** The attribute to plot unless the address names one. It stays, so that the plot does not jump about. */
let likeliest = "";
/** @type {import("chart.js").Chart<"line", Mark[]>} */
let chart;

const plotted = () => spell(state.address.plot) || likeliest;
const secondsAhead = () =>
  SECONDS_AHEAD.find((seconds) => seconds === Number(state.address.ahead)) ?? 60;
const secondsBack = () => secondsAhead() / 2;
const relative = (/** @type {number} */ seconds) =>
  seconds === 0 ? "now" : `${seconds < 0 ? "−" : "+"}${span(Math.abs(seconds))}`;

/** @param {Entity} entity */
function likeliestAttribute(entity) {
  const pulsed = entity.effects
    .flatMap(({ name }) => effectNamed(name)?.add ?? [])
    .map((each) => spell(each.attribute));
  const ruled = entity.regeneration?.rules.map(({ target }) => target) ?? [];
  return (
    [...pulsed, ...ruled, ...attributeNames()].find((name) =>
      Object.hasOwn(entity.attributes, name),
    ) ?? ""
  );
}

function draw() {
  const { entity } = state;
  const plot = {
    attribute: plotted(),
    samples,
    future: future ?? NO_FUTURE,
    span: { min: -secondsBack(), max: secondsAhead() },
  };
  const all = entity && samples.length > 0 && plot.attribute ? seriesOf({ ...plot, entity }) : [];
  // Chart.js tells series apart by their objects, and would forget which the legend has hidden.
  chart.data.datasets = all.map((each, i) => {
    const old = chart.data.datasets[i];
    return old?.label === each.label ? Object.assign(old, each) : each;
  });
  Object.assign(chart.options.scales?.x ?? {}, plot.span);
  chart.update();
}

/** What the forecast takes for granted. */
function caveats() {
  if (!future) return [];
  const granted = (state.entity?.effects ?? [])
    .map(({ name }) => name)
    .filter((name) => effectsGranting(name).length > 0);
  const frozen = "It is frozen, so nothing happens to it. The forecast is as if it thawed now.";
  const kept = `The forecast is as if it kept ${granted.join(" and ")}, though an aura may end or move away.`;
  const lacksAuras = granted.length === 0 && effects().some(({ aura }) => aura);
  return [
    ...(future.isFrozen ? [make("div", "caution", frozen)] : []),
    ...(granted.length > 0 ? [make("div", "caution", kept)] : []),
    ...(lacksAuras ? [make("div", "", "The forecast is as if no aura reached it.")] : []),
  ];
}

function showComing() {
  const now = future?.moments[0].time ?? 0;
  const events = future?.events ?? [];
  const told = events.slice(0, MOST_COMING).map((event) => {
    const wait = relative(Math.max(0, secondsIn(event.time) - now));
    return withActions(`${wait}: ${describeEvent(event)}`, event);
  });
  patch(byId("coming", "div"), [
    ...caveats(),
    ...told,
    ...(events.length > MOST_COMING ? [new Text("…")] : []),
  ]);
}

/** @param {Sample} sample */
export function addSample(sample) {
  // A rewind takes back what came later.
  samples = samples.filter(({ time }) => time <= sample.time);
  const [beforeLast, last] = [samples.at(-2), samples.at(-1)];
  const isAtRest = canonical(last) === canonical(sample);
  if (isAtRest) return;
  if (
    beforeLast &&
    sample.time > beforeLast.time &&
    sample.time - beforeLast.time < secondsBack() / SAMPLES_IN_PAST
  )
    samples.pop();
  samples = [...samples.slice(-2 * SAMPLES_IN_PAST), sample];
  draw();
}

/** @param {import("chart.js").TooltipItem<"line">} point */
function describePoint({ raw, dataset }) {
  const { y, text } = /** @type {Mark} */ (raw);
  const { entity } = state;
  if (text || !entity) return text ?? "";
  return `${dataset.label}: ${describeValue(entity.entity_config, plotted(), { ...entity.attributes, [plotted()]: y })}`;
}

function makeChart() {
  return new Chart(byId("entity-plot", "canvas"), {
    type: "line",
    data: { datasets: /** @type {{ data: Mark[] }[]} */ ([]) },
    options: {
      interaction: { mode: "nearest", axis: "xy", intersect: false },
      plugins: {
        legend: {
          labels: {
            padding: 6,
            usePointStyle: true,
            boxWidth: 8,
            boxHeight: 8,
            sort: (a, b) => Number(a.datasetIndex) - Number(b.datasetIndex),
          },
        },
        tooltip: {
          callbacks: { title: ([point]) => relative(point.parsed.x), label: describePoint },
        },
      },
      scales: {
        x: {
          type: "linear",
          ticks: { count: 4, maxRotation: 0, callback: (value) => relative(Number(value)) },
        },
        // A series that names no axis takes the first.
        y: { ticks: { maxTicksLimit: 6 } },
        foot: { axis: "y", display: false, min: -1, max: 30 },
      },
    },
  });
}

function bindChoosers() {
  const own = () => attributesOf(state.entity);
  bindSelect("plot", own);
  const ahead = byId("ahead", "select");
  ahead.append(
    ...SECONDS_AHEAD.map((seconds) => new Option(`${span(seconds)} ahead`, String(seconds))),
  );
  ahead.addEventListener("change", () => go({ ahead: ahead.value }));
  when(
    () => [own(), state.address.plot, plotted(), secondsAhead()],
    () => {
      byId("plot", "select").value = plotted();
      ahead.value = String(secondsAhead());
    },
  );
}

export function startTimeline() {
  chart = makeChart();
  when(
    () => [worldKey(), state.entity?.id],
    () => {
      samples = [];
      likeliest = state.entity ? likeliestAttribute(state.entity) : "";
    },
  );
  bindChoosers();
  /** @param {import("./future.js").Future | undefined} found */
  const show = (found) => {
    future = found;
    showComing();
    draw();
  };
  follow({
    key: () =>
      state.entity && plotted()
        ? [worldKey(), state.entity.id, plotted(), secondsAhead()]
        : undefined,
    interval: 400,
    clear: () => show(undefined),
    load: async (signal) =>
      show(await readFuture(state.entity?.id ?? "", plotted(), secondsAhead(), signal)),
    fail: (error) => {
      show(undefined);
      showText("coming", `No forecast: ${explain(error)}`);
    },
  });
}
