import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { eventually, HEALTH, here, inspect } from "./session.js";

const rowsOf = (page) => page.locator("#events tbody tr").allTextContents();
const woundAll = (tickwell, value) => tickwell("modify", "3..20002", "--set", `${HEALTH}=${value}`);

inspect(
  "a filter finds its events among any number of others",
  async ({ page, tickwell, shown }) => {
    tickwell("modify", "far", "--set", `${HEALTH}=5`, "--source", "<i>ann</i>");
    woundAll(tickwell, 1);
    await page.fill("#event-text", "far");
    await shown("#events tr", "entered <i>wounded</i>, then at 5<i>ann</i>");
    tickwell("modify", "far", "--set", `${HEALTH}=60`);
    woundAll(tickwell, 99);
    await shown("#events tr", "left <i>wounded</i>, then at 60");
    await page.check("#projected");
    assert.equal((await rowsOf(page)).length, 2);
  },
);

inspect(
  "a filter takes the names of effects and thresholds, or a part of one",
  async ({ page, tickwell, shown }) => {
    tickwell("modify", "far", "--effect", "guard", "--effect", "calm", "--set", `${HEALTH}=5`);
    tickwell("modify", "far", "--remove-effect", "guard", "--remove-effect", "calm");
    for (const [text, events] of [
      ["Calm", ["calm ended", "calm applied"]],
      ["wound", ["entered"]],
    ]) {
      await page.fill("#event-text", text);
      await eventually(async () =>
        assert.deepEqual(
          (await rowsOf(page)).map((row) => events.find((event) => row.includes(event))),
          events,
        ),
      );
    }
    await shown("#events-filter", "thresholds: <i>wounded</i>");
  },
);

inspect(
  "older events come page by page, with none left out",
  async ({ page, tickwell, shown, gone }) => {
    await page.selectOption("#types", "thresholds");
    await shown("#events-note", "none yet");
    tickwell("modify", "3..452", "--set", `${HEALTH}=1`);
    for (let rows = 100; rows < 450; rows += 100) {
      await eventually(async () => assert.equal((await rowsOf(page)).length, rows));
      await page.click("#events-older");
    }
    await gone("#events-older");
    const ids = await page.locator("#events a").allTextContents();
    assert.deepEqual(
      ids.map(Number),
      Array.from({ length: 450 }, (_, i) => 452 - i),
    );
  },
);

inspect(
  "events that the server has not kept leave a gap",
  { flags: ["--kept-events", "1"] },
  async ({ page, tickwell, shown }) => {
    tickwell("modify", "far", "--set", `${HEALTH}=5`);
    for (const value of [1, 99, 1, 99]) woundAll(tickwell, value);
    await page.fill("#event-text", "far");
    await shown("#events .remark", "no longer keeps");
  },
);

inspect(
  "rows stand still under the pointer, and a click shows their entity",
  async ({ page, tickwell, shown }) => {
    await page.setViewportSize({ width: 1000, height: 500 });
    tickwell("modify", "far", "--set", `${HEALTH}=5`);
    await shown("#events tr", "entered");
    await page.hover("#events a");
    const before = await rowsOf(page);
    tickwell("modify", "3..9", "--set", `${HEALTH}=5`);
    await shown("#events-note", "held; 7 new");
    assert.deepEqual(await rowsOf(page), before);
    await page.click("#events a");
    await shown("#entity-facts", "2, far");
    const { y } = await page.locator("#entity-facts").boundingBox();
    assert.ok(y >= 0 && y < 400, `the entity is at ${y}`);
    await page.mouse.move(1, 1);
    await eventually(async () => assert.equal((await rowsOf(page)).length, before.length + 7));
  },
);

inspect(
  "all filters apply at once, and a row brings the chosen entity back into sight",
  async ({ page, tickwell, open, shown }) => {
    tickwell("modify", "far", "--set", `${HEALTH}=5`);
    await open("#world=default&id=2&types=arrivals&find=wounded");
    await shown("#events-note", "No event can pass");
    await shown("#entity-facts", "far");
    await open("#world=default&id=2&find=wounded&view=0_900_0.1");
    await shown("#map-note", /^0 in sight/);
    await page.click("#events a");
    await shown("#map-note", /^1 in sight/);
  },
);

const WORLD = readFileSync(here("world.yaml"), "utf8");

inspect(
  "a filter takes a threshold that a reload adds, with the despawns that it causes",
  async ({ page, tickwell, write, shown }) => {
    await page.fill("#event-text", "dead");
    await shown("#events-filter", "keys: dead");
    const dead = `      - {name: dead, attribute: "${HEALTH}", at_most: 0, despawn: true}\n`;
    tickwell("reload", write("new.yaml", WORLD.replace("  - {name: rock", `${dead}$&`)));
    tickwell("despawn", "under");
    tickwell("modify", "far", "--set", `${HEALTH}=0`);
    await shown("#events tr", "despawned by dead");
    assert.equal((await rowsOf(page)).length, 2);
  },
);

inspect("a refusal and a rewind have their rows", async ({ page, tickwell, write, shown }) => {
  tickwell("reload", write("new.yaml", `rewind_ticks: 4\n${WORLD}`));
  const input = "{tick: 3, key: ann, commands: [{despawn: {keys: nobody}}]}";
  tickwell("apply", write("input.yaml", `commands: [{schedule: ${input}}, {step: {frames: 3}}]`));
  await shown("#events tr", /^annscheduled commands refused: .*nobody/);
  tickwell("rewind", "2");
  await shown("#events .remark", "rewound to tick 2");
  assert.equal(await page.locator("#events a").count(), 0);
});
