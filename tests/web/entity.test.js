import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { eventually, HEALTH, here, inspect } from "./session.js";

inspect(
  "an entity's stored value lags its present one",
  async ({ tickwell, find, shown, plotted }) => {
    await find("far");
    await shown("#entity-facts", "2, far");
    tickwell("step", "--delta", "2.1s");
    await shown("#entity-values tr", `${HEALTH}54502/s`);
    await shown("#entity-facts", "2.1 s ago");
    const { stored, past } = await plotted("#entity-plot");
    assert.deepEqual([stored.at(-1).y, past[0].y, past.at(-1).y], [50, 50, 54]);
  },
);

inspect(
  "a number never contradicts a threshold, whose state is in words",
  async ({ tickwell, find, shown }) => {
    await find("1");
    await shown("#entity-states li", /^not <i>wounded<\/i> \(<i>Health<\/i> below 30\)$/);
    tickwell("modify", "1", "--set", `${HEALTH}=29.996`);
    await shown("#entity-states li", "✓ <i>wounded</i>");
    await shown("#entity-values td", /^29\.996$/);
    await shown("#events td", "at 29.996");
    tickwell("modify", "1", "--set", `${HEALTH}=99.9999999`);
    await shown("#entity-values td", /^99\.9999999$/);
    tickwell("modify", "1", "--set", `${HEALTH}=41.23456`);
    await shown("#entity-values td", /^41\.23$/);
  },
);

inspect(
  "the plot has the forecast, with thresholds, pulses and ends",
  async ({ page, tickwell, find, shown, plotted, drawn }) => {
    tickwell("modify", "1", "--effect", "<i>bleed</i>");
    tickwell("step", "--delta", "1s");
    await find("1");
    await shown("#coming", "+8 s: <i>bleed</i> ended");
    await shown("#coming div", `+19 s: left <i>wounded</i> (${HEALTH} below 30)`);
    const series = await plotted("#entity-plot");
    const points = (label) => series[label].map(({ x, y }) => [Number(x.toFixed(3)), y]);
    const times = (label) => points(label).map(([x]) => x);
    assert.deepEqual([times("pulse"), times("effect ends")], [[2, 5, 8], [8]]);
    assert.deepEqual(points("crossing"), [
      [5, 30],
      [19, 30],
    ]);
    assert.deepEqual(
      points("forecast").filter(([x]) => x === 2 || x === 8),
      [
        [2, 36],
        [8, 8],
      ],
    );
    assert.deepEqual(points("<i>wounded</i>"), [
      [-30, 30],
      [60, 30],
    ]);
    assert.deepEqual((await drawn("#entity-plot")).sort(), Object.keys(series).sort());
    await page.selectOption("#ahead", "10");
    await eventually(async () =>
      assert.equal(Math.round((await plotted("#entity-plot")).forecast.at(-1).x), 10),
    );
  },
);

inspect(
  "instances tell their source, time and why they are dormant, and stats their base",
  async ({ tickwell, find, shown }) => {
    tickwell(
      "modify",
      "1",
      "--effect",
      "guard",
      "--effect",
      "calm",
      "--effect",
      "<i>bleed</i>",
      "--source",
      "<i>ann</i>",
    );
    tickwell("modify", "1", "--effect", "guard", "--strength", "2", "--source", "bo");
    await find("1");
    await shown("#entity-effects tr", "<i>bleed</i><i>ann</i>9 spulses in 3 s");
    await shown("#entity-effects tr", "guard<i>ann</i>no enddormant: a stronger one is in front");
    await shown("#entity-effects tr", "guard × 2bono endawake");
    await shown("#entity-effects tr", `dormant: it needs ${HEALTH} at least 90`);
    await shown("#entity-values tr", "Armour25525");
  },
);

inspect(
  "an entity's own events have their causes, and outlast it",
  async ({ tickwell, find, shown }) => {
    tickwell("modify", "1", "--effect", "<i>bleed</i>", "--source", "bo");
    tickwell("step", "--delta", "6s");
    tickwell("despawn", "1");
    await find("1");
    await shown("#entity-note", "There is no entity 1");
    await shown("#history tr", "despawned");
    await shown("#history tr", "entered <i>wounded</i>, then at 22<i>bleed</i> from bo6 s");
  },
);

inspect(
  "a threshold that is a share of another attribute moves with it in the plot",
  { world: here("../../config/combat.yaml") },
  async ({ tickwell, open, shown, plotted }) => {
    tickwell("modify", "troll", "--effect", "fortified");
    await open("#world=default&key=troll&plot=Health");
    await shown("#coming", "fortified ended");
    const { wounded } = await plotted("#entity-plot");
    assert.deepEqual([wounded[0].y, wounded.at(-1).y], [45, 30]);
  },
);

inspect(
  "a frozen entity's forecast says that it is",
  async ({ tickwell, write, find, shown, plotted }) => {
    const world = readFileSync(here("world.yaml"), "utf8").replace(
      "policy: defer",
      "policy: freeze",
    );
    tickwell("reload", write("frozen.yaml", world));
    tickwell("step");
    await find("far");
    await shown("#coming", "It is frozen");
    assert.deepEqual(Object.keys(await plotted("#entity-plot")).slice(0, 3), [
      "stored",
      "past",
      "if it thawed",
    ]);
  },
);
