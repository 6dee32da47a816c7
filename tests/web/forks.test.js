import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { eventually, HEALTH, here, inspect } from "./session.js";

const rateIn = (status) => status.config.regeneration_profiles[0].rules[0].constant_rate;

inspect(
  "a fork takes the edit and the hits, and the live world neither",
  async ({ page, edit, tickwell, json, hash, find, shown, gone, part }) => {
    tickwell("modify", "far", "--set", "Armour=900");
    const before = hash();
    await find("1");
    await shown("#apply-config", "Apply to the live world");
    await edit("max: 1000000000", "max: 800");
    await page.click("#fork-config");
    await shown("#config-outcome.alarm", "clamp");
    assert.equal(json("worlds").worlds.length, 1);
    await page.click("#revert-config");
    await edit("constant_rate: 2", "constant_rate: 7");
    await page.click("#fork-config");
    await shown("#fork-banner", "a fork of default at tick 1");
    await shown("#apply-config", "Apply to the fork");
    await shown("#entity-values tr", "7/s");
    await page.click("#hit button");
    await shown("#entity-values td", /^40$/);
    assert.equal(rateIn(json("status", "--world", await part("world"))), 7);
    await page.click("#drop-fork");
    await page.click("#drop-all");
    await gone("#fork-banner");
    await shown("#entity-values tr", "2/s");
    assert.deepEqual([json("worlds").worlds.length, hash()], [1, before]);
    await eventually(async () =>
      assert.match(await page.inputValue("#config"), /constant_rate: 2/),
    );
  },
);

inspect("what was tuned on a fork can be taken back", async ({ page, edit, json, shown }) => {
  await edit("constant_rate: 2", "constant_rate: 7");
  await page.click("#fork-config");
  await shown("#fork-banner a", "default");
  await edit("constant_rate: 7", "constant_rate: 9");
  await page.click("#check-config");
  await page.click("#apply-config");
  await shown("#config-outcome", "Applied");
  await edit("below: 30", "below: 31");
  await page.click("#drop-fork");
  await page.click("#drop-keeping");
  await shown("#config-target", "default, a live world");
  await shown("#config-state", "Edited, and not applied");
  assert.equal(rateIn(json("status")), 2);
  await edit("below: 31", "below: 30");
  await page.click("#check-config");
  await shown("#config-report", "2 -> 9");
});

inspect(
  "a fork is known by its origin, and not by its name",
  async ({ tickwell, open, shown, gone }) => {
    tickwell("create", here("../../config/minimal.yaml"), "--world", "default-try-0123abcd");
    tickwell("fork", "copy");
    await open("#world=copy");
    await shown("#fork-banner a", "default");
    tickwell("delete", "default");
    tickwell("create", here("../../config/minimal.yaml"));
    await shown("#fork-banner", "That world is gone");
    await open("#world=default-try-0123abcd");
    await shown("#config-target", "a live world");
    await gone("#fork-banner");
  },
);

inspect(
  "the slider shows the past on a fork, and keeps one in which something was done",
  { isStored: true },
  async ({ page, tickwell, json, hash, find, shown }) => {
    for (const health of [12, 13, 14, 15]) {
      tickwell("modify", "under", "--set", `${HEALTH}=${health}`);
      tickwell("step");
    }
    const before = hash();
    await find("under");
    await shown("#facts", "tick5");
    const slideTo = async (tick) => {
      await eventually(async () => assert.equal(await page.getAttribute("#past", "max"), "5"));
      await page.fill("#past", String(tick));
      await shown("#fork-banner", `a fork of default at tick ${tick}`);
      await shown("#entity-values td", new RegExp(`^1${tick}$`));
    };
    await slideTo(2);
    await slideTo(4);
    await eventually(() => assert.equal(json("worlds").worlds.length, 2));
    await page.click("#hit button");
    await shown("#entity-outcome", "at 4");
    await slideTo(3);
    assert.deepEqual([json("worlds").worlds.length, hash()], [3, before]);
    await find("over");
    await page.focus("#past");
    for (const tick of [2, 1]) {
      await page.keyboard.press("ArrowLeft");
      await shown("#fork-banner", `at tick ${tick}`);
      await page.locator("#past:focus").waitFor();
      await shown("#past-note", "of default");
    }
    await eventually(() => assert.equal(json("worlds").worlds.length, 3));
    await page.evaluate(() => history.back());
    await shown("#notice", "is deleted");
    await slideTo(2);
    await page.fill("#past", "5");
    await shown("#config-target", "default, a live world");
    await eventually(() => assert.equal(json("worlds").worlds.length, 2));
  },
);

inspect("a config that is taken back warns of what it would undo", async (session) => {
  const { page, edit, tickwell, write, shown } = session;
  await edit("constant_rate: 2", "constant_rate: 7");
  await page.click("#fork-config");
  await shown("#fork-banner a", "default");
  const world = readFileSync(here("world.yaml"), "utf8");
  tickwell("reload", write("new.yaml", world.replace("below: 30", "below: 31")));
  await page.click("#drop-fork");
  await page.click("#drop-keeping");
  await shown("#config-state.alarm", "has changed since");
});

inspect("without a history the slider is off, and says why", async ({ page, shown }) => {
  await shown("#past-note", "none is kept");
  assert.equal(await page.isDisabled("#past"), true);
});
