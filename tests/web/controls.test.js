import assert from "node:assert/strict";
import { eventually, HEALTH, inspect } from "./session.js";

const rateIn = (status) => status.config.regeneration_profiles[0].rules[0].constant_rate;

inspect(
  "a paused real-time world can be stepped and fast-forwarded, and stays as it was",
  async ({ page, json, shown, gone }) => {
    await page.click("#pause");
    await shown("#pause", "Resume");
    await page.selectOption("#speed", "× 10");
    await shown("#facts", "paused × 10");
    await page.click("#step");
    await shown("#facts", "tick2");
    await gone("[aria-busy]");
    await page.selectOption("#forward-by", "3600");
    await page.click("#forward");
    await shown("#forward-outcome", "1h passed");
    const { clock, paused, header } = json("status");
    assert.deepEqual([clock, paused, header.time], ["CLOCK_REALTIME", true, "3600.033333s"]);
    await page.click("#pause");
    await shown("#facts", "real time × 10");
  },
);

inspect(
  "an entity can be hit and given an effect, and a viewer dragged",
  async ({ page, json, find, shown, pixelOf }) => {
    await find("1");
    await page.locator("#hit-amount").selectText();
    await page.keyboard.type("-25.5");
    await page.press("#hit-amount", "Enter");
    await shown("#history tr", "entered <i>wounded</i>, then at 24.5inspector");
    await page.selectOption("#effect", "guard");
    await page.click("#apply-effect button");
    await shown("#entity-effects tr", "guardinspector");
    await page.mouse.move(...(await pixelOf(0, 0)));
    await page.mouse.down();
    await page.mouse.move(...(await pixelOf(-30, 10)), { steps: 5 });
    await page.mouse.up();
    await eventually(() => {
      const { x, y, z } = json("status").viewers[0].position;
      assert.deepEqual([Math.round(x), Math.round(y), z], [-30, 10, 1]);
    });
  },
);

inspect(
  "a config is applied only after its dry run, which shows errors and changes",
  async ({ page, edit, json, hash, shown }) => {
    const before = hash();
    await edit("constant_rate: 2", "constant_rat: 7");
    await page.click("#check-config");
    await shown("#config-report .alarm", "did you mean `constant_rate`");
    await page.click("#config-report .alarm button");
    assert.match(
      await page
        .locator("#config")
        .evaluate((box) => box.value.slice(box.selectionStart, box.selectionEnd)),
      /constant_rat:/,
    );
    assert.equal(await page.isDisabled("#apply-config"), true);
    await edit("constant_rat:", "constant_rate:");
    await page.click("#check-config");
    await shown("#config-report li", `rules[${HEALTH}].constant_rate: 2 -> 7`);
    assert.equal(await page.locator("#config-report li:not(.caution)").count(), 1);
    assert.equal(hash(), before);
    await page.click("#apply-config");
    await shown("#config-outcome", "Applied");
    assert.equal(rateIn(json("status")), 7);
  },
);

inspect("a loss has to be accepted", async ({ page, edit, tickwell, shown }) => {
  tickwell("modify", "far", "--set", "Armour=900");
  await edit("max: 1000000000", "max: 800");
  await page.click("#check-config");
  await shown("#config-outcome.alarm", "clamp");
  await page.check("#accept-loss");
  await page.click("#check-config");
  await shown("#config-report .alarm", "loss: ");
  tickwell("fork", "other");
  await page.selectOption("#world", "other");
  await shown("#config-target", "a fork of default");
  assert.equal(await page.isChecked("#accept-loss"), false);
});

inspect(
  "without --http-writes the controls are off, and say why",
  { flags: [] },
  async ({ page, shown, hash, pixelOf }) => {
    const before = hash();
    await shown("header .why", "without --http-writes");
    for (const id of ["#pause", "#fork", "#check-config", "#hit button"])
      assert.equal(await page.isDisabled(id), true, id);
    await page.mouse.move(...(await pixelOf(0, 0)));
    await page.mouse.down();
    await page.mouse.move(900, 200, { steps: 3 });
    await page.mouse.up();
    assert.equal(hash(), before);
  },
);

inspect(
  "an edit stays as it is, and warns when the config changes under it",
  async ({ page, edit, tickwell, write, shown }) => {
    await edit("constant_rate: 2", "constant_rate: 7");
    await page.click("#check-config");
    await shown("#config-report", "2 -> 7");
    for (const tick of [2, 3, 4, 5]) {
      tickwell("step");
      await shown("#facts", `tick${tick}`);
    }
    assert.equal(await page.isEnabled("#apply-config"), true);
    tickwell(
      "reload",
      write("new.yaml", (await page.inputValue("#config")).replace("rate: 7", "rate: 9")),
    );
    await shown("#config-state", "has changed since");
    assert.equal(await page.isEnabled("#apply-config"), false);
  },
);

inspect(
  "an entity config that the world started with can be removed",
  async ({ page, edit, tickwell, shown }) => {
    tickwell("despawn", "under", "over");
    await edit("name: rock", "name: stone");
    await page.click("#check-config");
    await shown("#config-report", "entity_configs[rock]: removed");
  },
);

inspect("an edit outlasts a reload, which asks first", async ({ page, edit, shown }) => {
  await page.click("#config");
  await edit("constant_rate: 2", "constant_rate: 7");
  const dialogs = [];
  page.on("dialog", (dialog) => dialogs.push(dialog.type()) && dialog.accept());
  await page.reload();
  await shown("#config-state", "Edited, and not applied");
  assert.match(await page.inputValue("#config"), /constant_rate: 7/);
  assert.deepEqual(dialogs, ["beforeunload"]);
});

inspect("the clock's chooser drops a setting that failed", async ({ page, shown }) => {
  await page.route("**/SetClock", (route) =>
    route.fulfill({
      status: 429,
      json: { code: "resource_exhausted", message: "the disk is full" },
    }),
  );
  await page.selectOption("#speed", "× 60");
  await shown("#time-outcome.alarm", "the disk is full");
  assert.equal(await page.inputValue("#speed"), "manual");
});

/** Begins a fast-forward of a day, whose third piece waits for the function that this gives. */
async function holdFastForward({ page, shown }) {
  let [pieces, release] = [0];
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route("**/FastForward", async (route) => {
    if (++pieces === 3) await released;
    await route.continue();
  });
  await page.selectOption("#forward-by", "86400");
  await page.click("#forward");
  await shown("#forward-outcome", /\d s of 24h…/);
  await eventually(() => assert.equal(pieces, 3));
  assert.ok((await page.locator("#forward-progress").evaluate((bar) => bar.value)) > 0);
  return release;
}

for (const [button, paused] of [
  ["#forward", false],
  ["#pause", true],
]) {
  inspect(`a fast-forward shows its progress, and ${button} stops it`, async (session) => {
    const release = await holdFastForward(session);
    await session.page.click(button);
    release();
    await session.shown("#forward-outcome", "Stopped after");
    await eventually(() => assert.equal(session.json("status").paused, paused));
    assert.ok(Number.parseFloat(session.json("status").header.time) < 60);
  });
}

inspect("a fast-forward's result shows only over its own world", async (session) => {
  const { page, tickwell, json, shown } = session;
  tickwell("fork", "other");
  const release = await holdFastForward(session);
  await page.selectOption("#world", "other");
  await shown("#fork-banner");
  release();
  await eventually(() => assert.equal(json("status").header.time, "86400s"));
  await shown("#worlds tr", /^default.*24h/);
  assert.equal(await page.textContent("#forward-outcome"), "");
  assert.equal(json("status", "--world", "other").header.time, "0s");
  await page.selectOption("#world", "default");
  await shown("#forward-outcome", "24h passed");
});
