// A histogram of each attribute, and the counts by entity config and tier.
import { read } from "./api.js";
import { BINS, describeBin, overlap, rangeFor, tidy } from "./bins.js";
import { attributeNames, attributes, spell } from "./config.js";
import { explain } from "./connection.js";
import { byId, make, showTable, showText } from "./dom.js";
import { follow } from "./follow.js";
import { count, exact, number, short, TIERS } from "./format.js";
import { scope, state, update, when, worldKey } from "./state.js";

/** @typedef {Point & { text: string }} Bar */

/** @type {Map<string, import("chart.js").Chart<"bar", Bar[]>>} By attribute. */
const charts = new Map();
/** @type {Map<string, Interval>} What each histogram spans. */
let spans = new Map();

/** @param {string} attribute */
function addChart(attribute) {
  const canvas = make("canvas", "");
  byId("histograms", "div").append(
    make("figure", "", make("h3", "", attribute), make("div", "plot", canvas)),
  );
  const bars = {
    data: /** @type {Bar[]} */ ([]),
    backgroundColor: TIERS.LOD_LOW.colour,
    categoryPercentage: 1,
    barPercentage: 0.85,
  };
  const chart = new Chart(canvas, {
    type: "bar",
    data: { datasets: [bars] },
    options: {
      plugins: {
        legend: { display: false },
        tooltip: {
          displayColors: false,
          callbacks: {
            title: ([bar]) => /** @type {Bar} */ (bar.raw).text,
            label: (bar) => `${count(bar.parsed.y)} entities`,
          },
        },
      },
      scales: {
        x: {
          type: "linear",
          offset: false,
          grid: { display: false, offset: false },
          ticks: {
            count: 5,
            maxRotation: 0,
            padding: 0,
            callback: (value) => exact(tidy(Number(value))),
          },
        },
        y: {
          type: "logarithmic",
          min: 0.5,
          grid: { drawTicks: false },
          ticks: {
            callback: (value) => ([1, 1e2, 1e4, 1e6].includes(Number(value)) ? short(value) : null),
            padding: 4,
          },
        },
      },
    },
  });
  charts.set(attribute, chart);
  return chart;
}

function dropCharts() {
  for (const chart of charts.values()) chart.destroy();
  charts.clear();
  byId("histograms", "div").replaceChildren();
}

/** @param {Histogram} histogram */
function showHistogram(histogram) {
  const { attribute, counts, edges } = histogram;
  const chart = charts.get(attribute) ?? addChart(attribute);
  chart.data.datasets[0].data = counts.map((y, bin) => ({
    x: tidy((edges[bin] + edges[bin + 1]) / 2),
    y,
    text: describeBin(histogram, bin),
  }));
  Object.assign(chart.options.scales?.x ?? {}, { min: edges[0], max: edges[BINS] });
  chart.update();
}

/**
 * The least and the most that any of the surveyed entities can have. An attribute with `clamp: false` can
 * lie beyond its bounds.
 * @param {Histogram} histogram
 * @param {Histogram[]} all
 */
function boundsOf({ attribute, extent }, all) {
  const declared = attributes().find(({ name }) => name === attribute);
  const cap = all.find((each) => each.attribute === spell(declared?.max_attribute ?? ""));
  const max = Math.min(declared?.max ?? Infinity, cap?.extent?.max ?? Infinity);
  return {
    min: Math.min(declared?.min ?? -Infinity, extent?.min ?? Infinity),
    max: Math.max(max, extent?.max ?? -Infinity),
  };
}

/**
 * @param {Map<string, Interval>} ranges
 * @param {AbortSignal} signal
 */
async function survey(ranges, signal) {
  const histograms = [...ranges].map(([attribute, range]) => ({ attribute, ...range }));
  return (await read("Survey", { ...scope(), histograms, bins: BINS }, signal)).histograms;
}

/**
 * The ranges follow the values, which only a survey shows. So where they do not suit, it asks again.
 * @param {AbortSignal} signal
 */
async function load(signal) {
  const guess = { min: 0, max: 1 };
  const tried = new Map(attributeNames().map((name) => [name, spans.get(name) ?? guess]));
  let histograms = await survey(tried, signal);
  const [fitted, ranges] = [new Map(), new Map()];
  for (const histogram of histograms) {
    const { attribute, extent } = histogram;
    const bounds = boundsOf(histogram, histograms);
    const range = extent ? rangeFor(extent, bounds, spans.get(attribute)) : guess;
    fitted.set(attribute, range);
    // So that whoever is at a bound has the colour at that end.
    ranges.set(attribute, extent && bounds.min < bounds.max ? overlap(range, bounds) : range);
  }
  if ([...fitted].some(([name, range]) => range !== tried.get(name)))
    histograms = await survey(fitted, signal);
  spans = fitted;
  histograms.forEach(showHistogram);
  showText("histograms-note", "counts on a log scale");
  update({ ranges });
}

/** @param {Population[]} populations */
function showPopulations(populations) {
  const rows = populations.map((kind) => [
    kind.entity_config,
    ...[kind.count, kind.high, kind.medium, kind.low, kind.off].map(count),
    kind.tier_distances.map(number).join(" · ") || "no LOD",
  ]);
  showTable(
    "populations",
    ["<entity config", "all", "High", "Medium", "Low", "Off", "tiers reach"],
    rows,
  );
}

export function startDistributions() {
  when(() => [worldKey(), attributeNames()], dropCharts);
  follow({
    key: () => (attributeNames().length > 0 ? [worldKey(), scope(), attributeNames()] : undefined),
    interval: 1_000,
    clear: () => {
      spans = new Map();
      update({ ranges: new Map() });
    },
    load,
    fail: (error) => showText("histograms-note", explain(error)),
  });
  when(() => state.world?.populations ?? [], showPopulations);
}
