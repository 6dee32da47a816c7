// The inspector in headless Chromium, against the real server.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { after, afterEach, beforeEach, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const executablePath = execFileSync("sh", ["-c", "command -v chromium"], {
  encoding: "utf8",
}).trim();
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

let server;
let page;
let complaints;

async function startServer(http = "127.0.0.1:0") {
  const flags = [
    "--in-memory",
    "--listen",
    "127.0.0.1:0",
    "--http",
    http,
    "--config",
    here("world.yaml"),
  ];
  const process = spawn(here("../../build/bin/tickwell-server"), flags, { env: {} });
  let log = "";
  while (!/listening on .*\n/.test(log)) log += (await once(process.stderr, "data"))[0];
  return {
    process,
    http: log.match(/http:\/\/(\S+)/)[1],
    address: log.match(/listening on (\S+)/)[1],
  };
}

async function stopServer() {
  server.process.kill();
  await once(server.process, "exit");
}

function tickwell(...words) {
  return execFileSync(here("../../build/bin/tickwell"), words, {
    encoding: "utf8",
    env: { TICKWELL_SERVER: server.address },
  });
}

const shown = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

async function find(text) {
  await page.fill("#find-text", text);
  await page.press("#find-text", "Enter");
}

const plotted = (canvas) =>
  page.evaluate((id) => globalThis.Chart.getChart(id).data.datasets.map((set) => set.data), canvas);

beforeEach(async () => {
  server = await startServer();
  tickwell("step", "--delta", "0s");
  page = await browser.newPage();
  complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on(
    "console",
    (message) => /Content Security|Trusted/.test(message.text()) && complaints.push(message.text()),
  );
  page.on(
    "request",
    (request) =>
      request.url().startsWith(`http://${server.http}/`) || complaints.push(request.url()),
  );
  await page.goto(`http://${server.http}/`);
  await shown("#map-note", /^1 in sight/);
});

afterEach(async () => {
  const markup = await page.locator("i, main img").count();
  await page.close();
  await stopServer();
  assert.deepEqual(complaints, []);
  assert.equal(markup, 0);
});

test("shows a world's facts, warnings, populations, histograms and frames", async () => {
  tickwell("step", "--frames", "30");
  await shown("#facts", "tick31");
  await shown("#warnings", "<i>Missing</i>");
  await shown("#populations tr", "<i>troll</i>20,00210020,001");
  await shown("#histograms h3", "<i>Health</i>");
  const [counts] = await page
    .locator("#histograms canvas")
    .evaluate((canvas) => globalThis.Chart.getChart(canvas).data.datasets.map((set) => set.data));
  assert.equal(
    counts.reduce((sum, count) => sum + count),
    20_002,
  );
  const [lod, regeneration, budget] = await plotted("frame-plot");
  assert.deepEqual([lod.length, regeneration.length, budget[0]], [31, 31, 1 / 30]);
});

test("the map shows density from afar, and entities to click from near, and changes no hash", async () => {
  const hash = () => JSON.parse(tickwell("status", "--hash", "--json")).hash;
  const before = hash();
  await page.click("#map");
  await shown("#entity-facts", "1, <img src=x>");
  await page.selectOption("#colour", "<i>Health</i>");
  await page.check("#projected");
  await shown("#legend", "0100");
  await page.click("#fit");
  await shown("#map-note", "20,002 in sight, as density");
  for (let i = 0; i < 30; i++) await page.press("#map", "ArrowUp");
  await shown("#map-note", /^0 in sight/);
  assert.equal(hash(), before);
});

test("an entity's stored value lags its projected one", async () => {
  await find("far");
  await shown("#entity-facts", "2, far");
  tickwell("step", "--delta", "2.1s");
  await shown("#entity-values tr", "<i>Health</i>50542/s");
  await shown("#entity-facts", "pending2.1 s");
  const [stored, projected] = await plotted("entity-plot");
  assert.deepEqual([stored.at(-1).y, projected[0].y, projected.at(-1).y], [50, 50, 54]);
  tickwell("despawn", "far");
  await shown("#entity-note", "There is no entity far");
});

test("the feed shows events, filters them, and leads to their entities", async () => {
  await shown("#event-note", "none yet");
  tickwell("modify", "1..3", "--set", "<i>Health</i>=5");
  await shown("#events tr", "far<i>troll</i>entered <i>wounded</i> at 5");
  await page.fill("#event-text", "far");
  assert.equal(await page.locator("#events tbody tr").count(), 1);
  await page.click("#events a");
  await shown("#entity-states .on", "<i>wounded</i>");
});

test("another world can be chosen, and its deletion is shown", async () => {
  tickwell("create", here("../../config/minimal.yaml"), "--world", "other");
  await page.click("#worlds a:text('other')");
  await shown("#histograms h3", "Hunger");
  tickwell("delete", "other");
  await shown("#problem", "there is no world `other`");
});

test("a lost connection is shown, and the page recovers", async () => {
  await stopServer();
  await shown("#problem", "connection is lost");
  server = await startServer(server.http);
  tickwell("step", "--frames", "7");
  await shown("#facts", "tick7");
  assert.equal(await page.isHidden("#problem"), true);
});

test("it fits a phone", async () => {
  await page.setViewportSize({ width: 360, height: 740 });
  await find("1");
  await shown("#entity-facts", "<img src=x>");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});
