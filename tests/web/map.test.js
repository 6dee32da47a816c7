import assert from "node:assert/strict";
import { eventually, HEALTH, inspect } from "./session.js";

const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true };

function writeWorld(write, attributes, more = "") {
  const schema = attributes.map((name) => `{name: ${name}}`).join(", ");
  return write(
    "other.yaml",
    `schemas: {vital: {attributes: [${schema}]}, combat: {}, support: {}}\n${more}`,
  );
}

inspect(
  "it shows density from afar and entities from near, and changes no hash",
  async ({ page, shown, hash }) => {
    const before = hash();
    await page.selectOption("#colour", HEALTH);
    await page.check("#projected");
    await shown("#legend", /^0100$/);
    await page.click("#fit");
    await shown("#map-note", "20,004 in sight, as density");
    await page.click("#next-viewer");
    await shown("#map-note", /^3 in sight/);
    await page.selectOption("#colour", "(tier)");
    await shown("#without-lod", "rock");
    assert.equal(hash(), before);
  },
);

inspect(
  "picking does not resize the map, even with 40 attributes",
  async ({ page, write, tickwell, open, shown, pixelOf }) => {
    const names = Array.from({ length: 40 }, (_, i) => `A${i}`);
    const rest =
      "entity_configs: [{name: e, attributes: {}}]\nentities: [{entity_config: e, count: 2, positions: {x: [0, 9]}}]";
    tickwell("create", writeWorld(write, names, rest), "--world", "wide");
    await open("#world=wide&view=0_0_0.1");
    await shown("#map-note", /^2 in sight/);
    const before = await page.locator("#map").boundingBox();
    await page.mouse.dblclick(...(await pixelOf(9, 0)), { delay: 150 });
    await shown("#entity-values", "A39");
    await shown("#entity-facts", "id2");
    assert.deepEqual(await page.locator("#map").boundingBox(), before);
    assert.equal(await page.isDisabled("#next-viewer"), true);
    tickwell("viewer", "eye", "--at", "900,0", "--world", "wide");
    await page.click("#next-viewer");
    await shown("#map-note", /^0 in sight/);
  },
);

inspect(
  "entities on one spot are listed, however many and at any height",
  async ({ page, tickwell, shown, gone, pixelOf }) => {
    await page.mouse.click(...(await pixelOf(20, 20)));
    await shown("#entity-facts", "under");
    await page.click("#stack a:text('over')");
    await shown("#entity-facts", "height20; 20; 3");
    // Until the user moves it, the map would close in on the chosen entity and lose sight of the crowd.
    await page.click("#zoom-out");
    tickwell("spawn", "rock", "--count", "30000", "--at", "-20,0,500");
    await shown("#map-note", "as density");
    await page.mouse.click(...(await pixelOf(5, 0)));
    await shown("#entity-facts", "<img src=x>");
    await gone("#spot");
    await page.mouse.click(...(await pixelOf(-20, 0)));
    await shown("#spot-count", "30,000 on this spot");
    tickwell("despawn", "20005");
    await shown("#spot-count", "29,999 on this spot");
    await gone("#stack a", "20005");
    await page.click("#spot-next");
    await page.click("#stack a:text('20205')");
    await shown("#entity-facts", "20205");
  },
);

inspect("the keyboard pans, picks, and moves a viewer", async ({ page, json, shown, part }) => {
  await page.focus("#fit");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await shown("#entity-facts", "<img src=x>");
  await page.keyboard.press("Shift+ArrowUp");
  await eventually(() => assert.ok(json("status").viewers[0].position.y > 5));
  for (let i = 0; i < 12; i++) await page.keyboard.press("ArrowUp");
  await shown("#map-note", /^0 in sight/);
  assert.equal(await part("id"), "1");
});

inspect(
  "a finger that wobbles still picks, and two pinch",
  { page: PHONE, notInFirefox: "it takes Chromium's own protocol to move a finger" },
  async ({ page, shown, part, pixelOf }) => {
    await page.locator("#map").scrollIntoViewIfNeeded();
    const protocol = await page.context().newCDPSession(page);
    const gesture = async (...moments) => {
      for (const [i, fingers] of [...moments, []].entries()) {
        const type = i === 0 ? "touchStart" : i === moments.length ? "touchEnd" : "touchMove";
        await protocol.send("Input.dispatchTouchEvent", {
          type,
          touchPoints: fingers.map(([x, y], id) => ({ x, y, id })),
        });
      }
    };
    const [x, y] = await pixelOf(20, 20);
    await gesture([[x + 15, y - 15]], [[x + 21, y - 11]], [[x + 12, y - 20]]);
    await shown("#entity-facts", "under");
    const scale = async () => Number((await part("view")).split("_")[2]);
    const before = await scale();
    await gesture(
      [
        [x - 20, y],
        [x + 20, y],
      ],
      [
        [x - 40, y],
        [x + 40, y],
      ],
      [
        [x - 80, y],
        [x + 80, y],
      ],
    );
    await eventually(async () => assert.ok((await scale()) < before / 2));
  },
);

inspect(
  "long names fit a phone",
  { page: { viewport: PHONE.viewport } },
  async ({ page, write, tickwell, open, shown }) => {
    const long = "W".repeat(120);
    const rest = `effects: [{name: ${long}}]
entity_configs: [{name: ${long}, attributes: {}, effects: [${long}], thresholds: [{name: ${long}, attribute: ${long}, below: 1}]}]
entities: [{entity_config: ${long}, keys: [${long}]}]`;
    tickwell("create", writeWorld(write, [long], rest), "--world", long.slice(60));
    await open(`#world=${long.slice(60)}&id=1`);
    await shown("#entity-effects", long);
    tickwell("modify", "1", "--set", `${long}=5`, "--source", long, "--world", long.slice(60));
    await shown("#events", long);
    const widths = await page.evaluate(() => ({
      page: document.documentElement.scrollWidth,
      tables: [...document.querySelectorAll("table")].map((table) => table.offsetWidth),
    }));
    assert.ok(widths.page <= 360 && Math.max(...widths.tables) <= 560, JSON.stringify(widths));
  },
);
