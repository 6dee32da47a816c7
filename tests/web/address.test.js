// What is on show follows the address, and never outlives its world.
import assert from "node:assert/strict";
import { eventually, HEALTH, here, inspect } from "./session.js";

const MINIMAL = here("../../config/minimal.yaml");

inspect(
  "a deleted world leaves nothing behind, and the chooser leads on",
  async ({ page, tickwell, shown, gone, find }) => {
    tickwell("create", MINIMAL, "--world", "other");
    await find("far");
    await shown("#entity-facts", "far");
    tickwell("delete", "default");
    await shown("#problem", "there is no world `default`");
    for (const part of [
      "#facts dd",
      "#histograms h3",
      "#events td",
      "#populations td",
      "#entity-facts",
      "#warnings li",
      "#map-note",
    ])
      await gone(part);
    assert.equal(await page.inputValue("#world"), "default");
    await page.selectOption("#world", "other");
    await shown("#histograms h3", "Hunger");
    await gone("#problem");
  },
);

inspect(
  "a world that is made again between two looks has a new feed",
  async ({ page, tickwell, shown, gone }) => {
    tickwell("spawn", "rock");
    await shown("#events td", "spawned");
    await page.check("#event-hold");
    const setHidden = (value) =>
      page.evaluate(
        (hidden) =>
          Object.defineProperty(document, "hidden", { value: hidden, configurable: true }),
        value,
      );
    await setHidden(true);
    tickwell("delete", "default");
    tickwell("create", MINIMAL);
    await setHidden(false);
    await gone("#events td");
    await shown("#events-note", "none yet");
    await shown("#notice", "Another world has replaced default");
  },
);

inspect(
  "a link leads to an entity of another world, and Back leads back",
  async ({ page, tickwell, shown, find, open }) => {
    tickwell("create", MINIMAL, "--world", "other");
    tickwell("spawn", "villager", "--key", "ann", "--world", "other");
    await find("1");
    await shown("#entity-facts", "<img src=x>");
    await page.selectOption("#kind", "rock");
    await open("#world=other&id=1");
    await shown("#entity-facts", "1, ann");
    assert.equal(await page.inputValue("#kind"), "");
    await page.evaluate(() => history.back());
    await shown("#entity-facts", "<img src=x>");
    await shown("#map-note", /^2 in sight/);
    await page.evaluate(() => history.go(-2));
    await shown("#entity-note", "Click an entity");
    await shown("#map-note", /^3 in sight/);
  },
);

inspect("a shared link restores the view and every filter", async ({ page, shown, part, open }) => {
  await page.selectOption("#colour", HEALTH);
  await page.check("#projected");
  await page.selectOption("#types", "thresholds");
  await page.fill("#event-text", "far");
  await page.click("#fit");
  await shown("#map-note", "20,004 in sight");
  await eventually(async () => assert.equal(await part("find"), "far"));
  const address = await page.evaluate(() => location.hash);
  await open("healthz");
  await open(address);
  await shown("#map-note", "20,004 in sight");
  const values = ["#colour", "#types", "#event-text"].map((id) => page.inputValue(id));
  assert.deepEqual(await Promise.all([...values, page.isChecked("#projected")]), [
    HEALTH,
    "thresholds",
    "far",
    true,
  ]);
});

inspect(
  "a link brings its entity into sight, near enough to pick",
  { opensItself: true },
  async ({ page, json, open, shown, pixelOf }) => {
    const { x, y } = json("get", "77").entities[0].position;
    for (const view of ["", "&view=nonsense"]) {
      await open("healthz");
      await open(`#world=default&id=77${view}`);
      await shown("#map-note", /\d in sight$/);
      const box = await page.locator("#map").boundingBox();
      await eventually(async () => {
        const [left, top] = await pixelOf(x, y);
        assert.ok(
          left > box.x && left < box.x + box.width && top > box.y && top < box.y + box.height,
          view,
        );
      });
    }
  },
);

inspect(
  "a link keeps a wide view that has its entity in sight, and finding it closes in",
  { opensItself: true },
  async ({ page, open, shown, find, part }) => {
    const view = "1500_0_9";
    await open(`#world=default&id=77&view=${view}`);
    await shown("#map-note", "as density");
    await shown("#entity-facts", "77");
    // The map would close in after its next survey.
    for (let i = 0; i < 6; i++) await page.waitForRequest("**/v1/Survey");
    assert.equal(await part("view"), view);
    await find("77");
    await shown("#map-note", /\d in sight$/);
  },
);

inspect(
  "a view away from the chosen entity outlasts a link, a reload and Back",
  { opensItself: true },
  async ({ page, open, shown, find, part }) => {
    const view = "90000_0_9";
    const expectView = async () => {
      await shown("#entity-facts", "id77");
      for (let i = 0; i < 4; i++) await page.waitForRequest("**/v1/Survey");
      assert.equal(await part("view"), view);
    };
    await open(`#world=default&id=77&view=${view}`);
    await expectView();
    await page.reload();
    await expectView();
    await find("far");
    await shown("#map-note", /^[1-9].* in sight/);
    await page.evaluate(() => history.back());
    await expectView();
  },
);

inspect("the list of worlds says where it stops", async (session) => {
  const url = `http://${session.http}/tickwell.v1.TickwellService/CreateWorld`;
  const headers = { "Content-Type": "application/json" };
  for (let i = 0; i < 204; i++)
    await fetch(url, {
      method: "POST",
      headers,
      body: JSON.stringify({ world: `w${i}`, config: {} }),
    });
  await session.shown("#worlds", "5 more are not listed");
  assert.equal(await session.page.locator("#world option").count(), 205);
});
