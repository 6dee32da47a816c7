// Routes, auras and actions, in the tutorial's world.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { eventually, here, inspect } from "./session.js";

const ZONE = readFileSync(here("../../client/examples/tutorial/zone.yaml"), "utf8");

/** The zone on the manual clock, with ann beside the fire. */
async function enter({ tickwell, write, open, shown }, address) {
  tickwell("delete", "default");
  tickwell("create", write("zone.yaml", ZONE.replace("clock: realtime", "")));
  tickwell("spawn", "player", "--key", "ann", "--at", "0,-5");
  tickwell("step");
  await open(`#world=default&${address}`);
  await shown("#map-note", "in sight");
}

const LATER = { opensItself: true };
const isAmber = ({ red, blue, opacity }) => opacity > 100 && red > 200 && blue < 100;

inspect("an entity shows who grants it what, and a carrier its ring", LATER, async (session) => {
  const { page, tickwell, shown, colourAt } = session;
  await enter(session, "key=ann&view=0_0_0.05");
  await shown("#entity-effects tr", "warmgranted by campfire");
  await shown("#coming", "as if it kept warm");
  await eventually(async () => assert.ok(isAmber(await colourAt(0, -2.5))));
  // The source of what it grants no longer names the carrier.
  tickwell("modify", "campfire", "--remove-effect", "burning");
  tickwell("modify", "campfire", "--effect", "burning", "--source", "ann");
  tickwell("step", "--delta", "0.2s");
  await shown("#history tr", "warm from ann applied");
  await page.click("#entity-effects a:text('campfire')");
  await shown("#entity-effects tr", "grants warm within 6");
  await eventually(async () => assert.ok(isAmber(await colourAt(0, 6))));
});

inspect("actions show in the past and in the forecast", LATER, async (session) => {
  const { tickwell, shown, plotted } = session;
  await enter(session, "key=ann");
  tickwell("modify", "ann", "--set", "Health=0");
  await shown("#history tr", "entered dead, then at 0apply corpse");
  await shown("#coming", "+5 s: corpse endedon running out: set Health to 1 × MaxHealth");
  const { action } = await plotted("#entity-plot");
  assert.deepEqual(
    action.map(({ x }) => Math.round(x)),
    [5],
  );
});

inspect("a click sends an entity walking, and the map has its route", LATER, async (session) => {
  const { page, json, shown, pixelOf, colourAt } = session;
  const expectDestination = (x, y) =>
    eventually(() => {
      const [to] = json("get", "ann").entities[0].route.waypoints;
      assert.deepEqual([Math.round(to.x), Math.round(to.y)], [x, y]);
    });
  await enter(session, "key=ann&view=0_0_0.1");
  await page.click("#walk");
  await page.mouse.click(...(await pixelOf(-20, -15)));
  await expectDestination(-20, -15);
  await shown("#entity-facts", /walksto -2?\d.*at 5\/s/);
  await eventually(async () => assert.ok((await colourAt(-20, -15)).opacity > 200));
  await page.keyboard.down("Shift");
  await page.mouse.click(...(await pixelOf(10, -18)));
  await page.keyboard.up("Shift");
  await expectDestination(10, -18);
  await page.click("#stop-walk");
  await eventually(() => assert.equal(json("get", "ann").entities[0].route, undefined));
});

inspect("a walker's dot goes on between surveys, as far as its turn", LATER, async (session) => {
  const { page, tickwell, shown, colourAt } = session;
  await enter(session, "view=0_-15_0.1");
  tickwell("despawn", "ann");
  tickwell("clock", "realtime");
  await shown("#facts", "real time");
  const walker = { id: "1", x: -20, y: -25, velocity: { x: 20, y: 0 }, straight_for: "1s" };
  let surveys = 0;
  await page.route("**/v1/Survey", (route) => {
    if (!route.request().postDataJSON().map) return route.continue();
    const entities = [{ ...walker, lod: "LOD_HIGH", entity_config_index: 0, aura_radius: 0 }];
    if (surveys++ === 0) return route.fulfill({ json: { map: { counts: [1], entities } } });
  });
  await eventually(async () => assert.ok((await colourAt(0, -25)).opacity > 200));
  assert.equal((await colourAt(-20, -25)).opacity, 0);
});

inspect(
  "a newcomer starts with the entity that a viewer follows",
  async ({ tickwell, open, shown }) => {
    tickwell("viewer", "<i>player</i>", "--follow", "far");
    await open("?again");
    await shown("#entity-facts", "2, far");
    await shown("#legend", /^<i>troll<\/i>$/);
  },
);
