// A real server with the inspector open in a headless browser: Chromium, or with BROWSER=firefox, Firefox.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium, firefox } from "playwright-core";

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const isFirefox = process.env.BROWSER === "firefox";
export const HEALTH = "<i>Health</i>";
const PATIENCE = 30_000;

const which = (...names) =>
  execFileSync("sh", ["-c", names.map((name) => `command -v ${name}`).join(" || ")], {
    encoding: "utf8",
  }).trim();
// playwright-core is held at 1.64, since later ones need a newer Firefox than Debian has.
const browser = await (isFirefox
  ? firefox.launch({ channel: "moz-firefox", executablePath: which("firefox-esr", "firefox") })
  : chromium.launch({ executablePath: which("chromium"), args: ["--disable-gpu"] }));
after(() => browser.close());

/** Tries until the check passes. */
export async function eventually(check) {
  for (const end = Date.now() + PATIENCE; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

class Session {
  folder = mkdtempSync(join(tmpdir(), "tickwell-"));
  complaints = [];
  http = "127.0.0.1:0";

  constructor({ world = here("world.yaml"), flags = ["--http-writes"], tokens, isStored }) {
    const storage = isStored ? ["--data-dir", join(this.folder, "data")] : ["--in-memory"];
    this.flags = [...storage, "--listen", "127.0.0.1:0", "--config", world, ...flags];
    if (tokens) this.flags.push("--tokens", this.write("tokens", tokens));
    this.token = tokens?.match(/admin (\S+)/)[1];
  }

  write = (name, text) => {
    writeFileSync(join(this.folder, name), text);
    return join(this.folder, name);
  };

  async startServer() {
    this.server = spawn(
      here("../../build/bin/tickwell-server"),
      [...this.flags, "--http", this.http],
      { env: {} },
    );
    let log = "";
    while (!/listening on .*\n/.test(log)) log += (await once(this.server.stderr, "data"))[0];
    this.server.stderr.resume();
    [this.http, this.address] = [
      log.match(/http:\/\/(\S+)/)[1],
      log.match(/listening on (\S+)/)[1],
    ];
  }

  async stopServer() {
    this.server.kill("SIGKILL");
    await once(this.server, "exit");
  }

  tickwell = (...words) => {
    const env = { TICKWELL_SERVER: this.address, TICKWELL_TOKEN: this.token };
    return execFileSync(here("../../build/bin/tickwell"), words, {
      encoding: "utf8",
      env,
      stdio: "pipe",
    });
  };

  json = (...words) => JSON.parse(this.tickwell(...words, "--json"));
  hash = (world = "default") => this.json("status", "--hash", "--world", world).hash;

  async newPage(options) {
    this.page = await browser.newPage({ viewport: { width: 1400, height: 900 }, ...options });
    this.page.setDefaultTimeout(PATIENCE);
    this.page.on("pageerror", (error) => this.complaints.push(error.stack));
    this.page.on(
      "console",
      (message) =>
        /Content.Security|Trusted/.test(message.text()) && this.complaints.push(message.text()),
    );
    this.page.on(
      "request",
      (request) => request.url().includes(`${this.http}/`) || this.complaints.push(request.url()),
    );
  }

  open = (address = "") => this.page.goto(`http://${this.http}/${address}`);
  shown = (selector, hasText) => this.page.locator(selector, { hasText }).first().waitFor();
  gone = (selector, hasText) =>
    this.page.locator(selector, { hasText }).first().waitFor({ state: "hidden" });
  part = (name) =>
    this.page.evaluate((wanted) => new URLSearchParams(location.hash.slice(1)).get(wanted), name);

  find = async (text) => {
    await this.page.fill("#find-text", text);
    await this.page.press("#find-text", "Enter");
  };

  signIn = async (token) => {
    await this.page.fill("#token", token);
    await this.page.press("#token", "Enter");
  };

  /** Replaces a text in the config's editor. */
  edit = async (from, to) => {
    const text = await eventually(async () => {
      const value = await this.page.inputValue("#config");
      assert.ok(value.includes(from));
      return value;
    });
    await this.page.fill("#config", text.replace(from, to));
  };

  /** The colour that the map has at a place in the world, and with what opacity of 255. */
  colourAt = async (x, y) => {
    const [left, top] = await this.pixelOf(x, y);
    return this.page.locator("#map").evaluate(
      (canvas, [left, top]) => {
        const box = canvas.getBoundingClientRect();
        const { data } = canvas.getContext("2d").getImageData(left - box.x, top - box.y, 1, 1);
        const [red, green, blue, opacity] = data;
        return { red, green, blue, opacity };
      },
      [left, top],
    );
  };

  /** The series of a chart, by label. */
  plotted = (selector) =>
    this.page
      .locator(selector)
      .first()
      .evaluate((canvas) =>
        Object.fromEntries(
          globalThis.Chart.getChart(canvas).data.datasets.map((set) => [
            set.label ?? "",
            [...set.data],
          ]),
        ),
      );

  /** The labels of a chart's series that have a point drawn inside its frame. */
  drawn = (selector) =>
    this.page.locator(selector).evaluate((canvas) => {
      const chart = globalThis.Chart.getChart(canvas);
      return chart
        .getSortedVisibleDatasetMetas()
        .filter(({ data }) => data.some((point) => !point.skip && chart.isPointInArea(point)))
        .map(({ label }) => label);
    });

  /** Where a place in the world is on the screen. */
  pixelOf = async (x, y) => {
    const view = await eventually(async () => (await this.part("view")).split("_").map(Number));
    const box = await this.page.locator("#map").boundingBox();
    return [
      box.x + box.width / 2 + (x - view[0]) / view[2],
      box.y + box.height / 2 - (y - view[1]) / view[2],
    ];
  };
}

/** A test with a server and a page of its own. It fails if the page throws, or makes markup of a name. */
export function inspect(name, ...rest) {
  const [body, options = {}] = rest.reverse();
  test(name, { skip: isFirefox && options.notInFirefox }, async (context) => {
    const session = new Session(options);
    await session.startServer();
    context.after(async () => {
      await session.page?.close();
      await session.stopServer();
      rmSync(session.folder, { recursive: true });
    });
    session.tickwell("step", "--delta", "0s");
    await session.newPage(options.page);
    if (!options.opensItself) {
      await session.open();
      if (options.signsInWith) await session.signIn(options.signsInWith);
      await session.shown("#map-note", "in sight");
    }
    await body(session);
    assert.deepEqual(session.complaints, []);
    assert.equal(await session.page.locator("i, main img").count(), 0);
  });
}
