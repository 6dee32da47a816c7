import assert from "node:assert/strict";
import { eventually, HEALTH, inspect } from "./session.js";

const ARMOUR = "#histograms figure:nth-child(2) canvas";

inspect(
  "it shows a world's facts, warnings, populations and frames",
  async ({ tickwell, shown, plotted }) => {
    tickwell("step", "--frames", "30");
    await shown("#facts", "tick31");
    await shown("#warnings", "<i>Missing</i>");
    await shown("#populations tr", "<i>troll</i>20,00210020,001");
    await shown("#populations tr", "rock22000no LOD");
    const { LOD, regeneration, budget } = await plotted("#frame-plot");
    assert.deepEqual([LOD.length, regeneration.length, budget[0]], [31, 31, 1 / 30]);
  },
);

inspect(
  "a histogram spans the values that pass the filter, and its labels are its bins",
  async ({ page, tickwell, plotted }) => {
    const expectBars = (expected) =>
      eventually(async () => {
        const bars = (await plotted(ARMOUR))[""].filter(({ y }) => y > 0);
        assert.deepEqual(
          bars.map(({ text, x, y }) => [text, x, y]),
          expected,
        );
      });
    await expectBars([
      ["0 to under 20", 10, 20_002],
      ["700 to under 720", 710, 2],
    ]);
    const ticks = await page
      .locator(ARMOUR)
      .evaluate((canvas) =>
        globalThis.Chart.getChart(canvas).scales.x.ticks.map((tick) => [tick.value, tick.label]),
      );
    for (const [value, label] of ticks) assert.equal(label, String(value));
    tickwell("modify", "far", "--set", "Armour=9");
    await page.selectOption("#kind", "<i>troll</i>");
    await expectBars([
      ["5 to under 5.1", 5.05, 20_001],
      ["8.9 to 9", 8.95, 1],
    ]);
  },
);

inspect("a histogram's bins agree with queries", async ({ page, tickwell, json, plotted }) => {
  tickwell("despawn", "under", "over");
  await page.selectOption("#kind", "rock");
  for (let tenths = 10; tenths <= 20; tenths++)
    tickwell("spawn", "rock", "--count", "10", "--set", `Armour=${tenths / 10}`);
  const bars = await eventually(async () => {
    const filled = (await plotted(ARMOUR))[""].filter(({ y }) => y > 0);
    assert.equal(filled.length, 11);
    return filled;
  });
  for (const { text, y } of bars) {
    const [, from, under, to] = text.match(/^(\S+) to (under )?(\S+)$/);
    const tests = ["--where", `Armour>=${from}`, "--where", `Armour${under ? "<" : "<="}${to}`];
    assert.equal(json("query", "Armour", ...tests).ids?.length, y, text);
  }
});

inspect(
  "those at their maximum have the top colour",
  async ({ page, tickwell, shown, colourAt }) => {
    await page.selectOption("#kind", "rock");
    await page.selectOption("#colour", HEALTH);
    for (const [under, legend] of [
      [100, /^0100$/],
      [99.3, /^99\.\d+100$/],
    ]) {
      tickwell("modify", "over", "--set", `${HEALTH}=100`);
      tickwell("modify", "under", "--set", `${HEALTH}=${under}`);
      await shown("#legend", legend);
      await eventually(async () => {
        const { red, green, blue } = await colourAt(20, 20);
        assert.ok(red > 200 && green > 200 && blue < 50);
      });
    }
  },
);

inspect("only recent frames over the budget are an alarm", async ({ page, shown }) => {
  await page.route("**/v1/GetWorld", async (route) => {
    const world = await (
      await fetch(route.request().url(), { method: "POST", body: '{"with_frames": true}' })
    ).json();
    Object.assign(world.frame_timings, {
      overruns: "7",
      lod_seconds: [0, 0],
      regeneration_seconds: [0, 0],
    });
    await route.fulfill({ json: world });
  });
  await shown("#overruns", "since the world began: 7");
  await shown("#frame-facts", "over budget0 of 2");
  assert.equal(await page.locator("section:has(#frame-facts) .alarm").count(), 0);
});
