// One entity. Its stored values move in steps, at its tier's cadence, and its projected ones smoothly.
import { call, poll, Refusal } from "./api.js";
import { byId, make, patch, showFacts, showOptions, showTable } from "./dom.js";
import { duration, number, secondsIn, TIERS, tier } from "./format.js";
import { addressOf, announce, attributes, fromAddress, state } from "./state.js";

const MOST_SAMPLES = 200;
const plotted = byId("plotted", "select");

/** @type {{ time: number, stored: Entity, projected: Entity }[]} */
let samples = [];
let sampledAddress = "";

/** @param {string} text Empty shows the entity. */
function showNote(text) {
  byId("entity-note", "p").textContent = text;
  byId("entity", "div").hidden = Boolean(text);
  if (text) state.entity = undefined;
}

/** @param {Entity} entity */
function showStates(entity) {
  const effects = entity.effects.map(({ name, strength, dormant, time_left: left }) =>
    make(
      "span",
      dormant ? "chip" : "chip on",
      `${name}${strength === 1 ? "" : ` × ${number(strength)}`}${left ? `, ${duration(left)} left` : ""}${dormant ? ", dormant" : ""}`,
    ),
  );
  const thresholds = entity.thresholds.map(({ name, holds, flips_in: flip }) =>
    make(
      "span",
      holds ? "chip on" : "chip",
      `${name}${flip ? ` ${holds ? "for" : "in"} ${duration(flip)}` : ""}`,
    ),
  );
  patch(byId("entity-states", "div"), [...effects, ...thresholds]);
}

/**
 * @param {Entity} stored
 * @param {Entity} projected
 */
function showEntity(stored, projected) {
  const { x, y, z } = stored.position;
  showFacts("entity-facts", {
    [stored.key ? "id, key" : "id"]: [stored.id, stored.key].filter(Boolean).join(", "),
    config: stored.entity_config,
    [stored.pinned_lod === "LOD_UNSPECIFIED" ? "tier" : "pinned"]: tier(stored.lod),
    at: (z ? [x, y, z] : [x, y]).map((axis) => number(Number(axis.toFixed(1)))).join("; "),
    pending: duration(stored.pending),
  });
  showStates(projected);
  const names = attributes()
    .map(({ name }) => name)
    .filter((name) => Object.hasOwn(stored.attributes, name));
  const rows = names.map((name) => {
    const rule = stored.regeneration?.rules.find(({ target }) => target === name);
    const values = [stored, projected].map((entity) => number(entity.attributes[name]));
    return [
      name,
      ...values,
      rule ? `${number(rule.rate)}/s` : "",
      rule ? duration(rule.remainder) : "",
    ];
  });
  showTable("entity-values", ["<attribute", "stored", "projected", "rate", "remainder"], rows);
  showOptions(plotted, names);
}

/** @param {import("chart.js").Chart<"line", Point[]>} chart */
function showPlot(chart) {
  const now = samples.at(-1)?.time ?? 0;
  /** @type {const} */ (["stored", "projected"]).forEach((view, i) => {
    chart.data.datasets[i].data = samples.map((sample) => ({
      x: sample.time - now,
      y: sample[view].attributes[plotted.value],
    }));
  });
  chart.update();
}

/** @param {import("chart.js").Chart<"line", Point[]>} chart */
async function refresh(chart) {
  const [address, id, key] = [location.hash, fromAddress("id"), fromAddress("key")];
  if (!id && !key) return showNote("Click an entity on the map, or give its id or key.");
  if (!state.world) return;
  const request = {
    world: state.name,
    ...(id ? { ids: [id] } : { keys: [key] }),
    skip_missing: true,
  };
  const [plain, present] = await Promise.all(
    [false, true].map((projected) => call("GetEntities", { ...request, projected })),
  );
  const [[stored], [projected]] = [plain.entities, present.entities];
  if (!stored || !projected)
    return showNote(`There is no entity ${id || key}. It may have been despawned.`);

  const time = secondsIn(present.header.time);
  const isNew = address !== sampledAddress;
  samples = isNew ? [] : samples.filter((sample) => sample.time < time).slice(-MOST_SAMPLES);
  samples.push({ time, stored, projected });
  [sampledAddress, state.entity] = [address, stored];
  showNote("");
  showEntity(stored, projected);
  if (isNew) {
    const rules = stored.regeneration?.rules ?? [];
    const moving = rules.find(
      ({ target }) => stored.attributes[target] !== projected.attributes[target],
    );
    plotted.value = (moving ?? rules[0])?.target ?? plotted.value;
    announce("found");
  }
  showPlot(chart);
}

export function startEntity() {
  const chart = new Chart(byId("entity-plot", "canvas"), {
    type: "line",
    data: {
      datasets: [
        {
          label: "stored",
          data: /** @type {Point[]} */ ([]),
          borderColor: TIERS.LOD_HIGH.colour,
          stepped: true,
        },
        { label: "projected", data: [], borderColor: TIERS.LOD_LOW.colour },
      ],
    },
    options: {
      scales: {
        x: {
          type: "linear",
          suggestedMin: -5,
          max: 0,
          ticks: {
            maxTicksLimit: 6,
            maxRotation: 0,
            callback: (value) => `${number(Number(value))} s`,
          },
        },
        y: { ticks: { maxTicksLimit: 5 } },
      },
    },
  });
  const refreshNow = poll(
    100,
    () => refresh(chart),
    (error) => {
      if (error instanceof Refusal) showNote(error.message);
    },
  );
  addEventListener("hashchange", refreshNow);
  byId("find", "form").addEventListener("submit", (event) => {
    event.preventDefault();
    const text = byId("find-text", "input").value.trim();
    // As on the command line, what can be an id is one. Quotes make it a key.
    location.assign(
      addressOf(/^\d{1,19}$/.test(text) ? { id: text } : { key: text.replace(/^"(.*)"$/, "$1") }),
    );
  });
}
