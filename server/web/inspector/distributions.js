// A histogram of each attribute, and the counts by entity config and tier.
import { call, poll } from "./api.js";
import { byId, make, showTable } from "./dom.js";
import { count, number, short, TIERS } from "./format.js";
import { attributes, isProjected, on, scope, state } from "./state.js";

const BINS = 40;

/** @type {Map<string, import("chart.js").Chart<"bar">>} By attribute. */
const charts = new Map();
let refreshNow = () => {};

/** @param {string} attribute */
function addChart(attribute) {
  const canvas = make("canvas", "");
  byId("histograms", "div").append(
    make("figure", "", make("h3", "", attribute), make("div", "plot", canvas)),
  );
  const chart = new Chart(canvas, {
    type: "bar",
    data: {
      datasets: [
        {
          data: /** @type {number[]} */ ([]),
          backgroundColor: TIERS.LOD_LOW.colour,
          categoryPercentage: 1,
          barPercentage: 0.85,
        },
      ],
    },
    options: {
      plugins: { legend: { display: false } },
      scales: {
        x: {
          grid: { display: false },
          ticks: { maxTicksLimit: 4, maxRotation: 0, align: "start", padding: 0 },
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

/**
 * An attribute's bounds, and where it has none, round numbers just beyond its values.
 * @param {Attribute} attribute
 * @param {Interval} seen
 * @returns {Interval}
 */
function rangeOf(attribute, seen = { min: 0, max: 0 }) {
  const low = Math.min(attribute.min ?? seen.min, seen.min);
  const high = Math.max(attribute.max ?? seen.max, seen.max);
  const step = 10 ** Math.floor(Math.log10(high - low || Math.abs(high) || 1));
  const min = Math.floor(low / step) * step;
  return { min, max: Math.max(Math.ceil(high / step) * step, min + step) };
}

async function refresh() {
  const all = attributes();
  if (all.map(({ name }) => name).join() !== [...charts.keys()].join()) dropCharts();
  if (all.length === 0) return;
  const { ranges } = state;
  const asked = all.map((each) => ({
    attribute: each.name,
    ...(ranges.get(each.name) ?? rangeOf(each)),
  }));
  const { histograms } = await call("Survey", {
    ...scope(),
    projected: isProjected(),
    histograms: asked,
    bins: BINS,
  });
  if (ranges !== state.ranges) return;
  const isFirst = ranges.size === 0;
  histograms.forEach(({ counts, extent }, i) => {
    const { attribute, min, max } = asked[i];
    const chart = charts.get(attribute) ?? addChart(attribute);
    chart.data.labels = counts.map((_, bin) => number(min + ((max - min) * bin) / BINS));
    chart.data.datasets[0].data = counts;
    chart.update();
    ranges.set(attribute, rangeOf(all[i], extent));
  });
  // The first ranges were a guess.
  if (isFirst) refreshNow();
}

function showPopulations() {
  const rows = (state.world?.populations ?? []).map((kind) => [
    kind.entity_config,
    ...[kind.count, kind.high, kind.medium, kind.low, kind.off].map(count),
    kind.tier_distances.map(number).join(" · "),
  ]);
  showTable(
    "populations",
    ["<entity config", "all", "High", "Medium", "Low", "Off", "tiers reach"],
    rows,
  );
}

export function startDistributions() {
  // The list of worlds tells of a failure.
  refreshNow = poll(1_000, refresh, () => {});
  on("filter", refreshNow);
  on("refresh", () => {
    showPopulations();
    if (charts.size === 0) refreshNow();
  });
  on("switch", dropCharts);
}
