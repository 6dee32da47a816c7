// What the latest frames took, beside the time that the tick rate allows them.
import { byId, make, showFacts } from "./dom.js";
import { count, duration, span, TIERS } from "./format.js";
import { on, state } from "./state.js";

const LEAST_SECONDS = 1e-6;

/**
 * @param {import("chart.js").Chart<"line">} chart
 * @param {World} world
 */
function show(chart, { frame_timings: timings, tick_rate: rate }) {
  showFacts("frame-facts", {
    mean: duration(timings.mean),
    longest: duration(timings.max),
    budget: span(1 / rate),
    overruns: make("span", timings.overruns === "0" ? "" : "alarm", count(timings.overruns)),
    "chunks due": count(timings.chunks_due),
    skipped: count(timings.chunks_skipped),
  });
  const series = [
    timings.lod_seconds,
    timings.regeneration_seconds,
    timings.lod_seconds.map(() => 1 / rate),
  ];
  chart.data.labels = timings.lod_seconds.map((_, i, all) => `${all.length - i} frames ago`);
  series.forEach((seconds, i) => {
    chart.data.datasets[i].data = seconds.map((value) => Math.max(value, LEAST_SECONDS));
  });
  chart.update();
}

/** @param {string} colour */
function dots(colour) {
  return {
    showLine: false,
    pointRadius: 1.5,
    pointBorderWidth: 0,
    borderColor: colour,
    backgroundColor: colour,
  };
}

export function startFrames() {
  const isRound = (/** @type {number} */ value) =>
    Math.abs(Math.log10(value) - Math.round(Math.log10(value))) < 1e-9;
  const chart = new Chart(byId("frame-plot", "canvas"), {
    type: "line",
    data: {
      datasets: [
        {
          label: "LOD",
          data: /** @type {number[]} */ ([]),
          ...dots(TIERS.LOD_MEDIUM.colour),
        },
        { label: "regeneration", data: [], ...dots(TIERS.LOD_LOW.colour) },
        { label: "budget", data: [], borderColor: TIERS.LOD_HIGH.colour, borderDash: [5, 4] },
      ],
    },
    options: {
      plugins: {
        tooltip: {
          callbacks: { label: (point) => `${point.dataset.label}: ${span(point.parsed.y)}` },
        },
      },
      scales: {
        x: { display: false },
        y: {
          type: "logarithmic",
          min: LEAST_SECONDS,
          suggestedMax: 0.1,
          ticks: { callback: (value) => (isRound(Number(value)) ? span(Number(value)) : null) },
        },
      },
    },
  });
  on("refresh", () => state.world && show(chart, state.world));
}
