// The tutorial's page, served as `npm run page` does.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { test } from "node:test";
import { context } from "esbuild";
import { Server } from "../support/server.js";
import { launchChromium } from "./site.js";

const EXAMPLES = resolve("../../../client/examples");

test("the tutorial's page draws a player's area", { timeout: 120_000 }, async (testContext) => {
  const folder = `${EXAMPLES}/typescript`;
  const bundler = await context({
    entryPoints: [`${folder}/page.ts`],
    bundle: true,
    format: "esm",
    outdir: `${folder}/generated`,
    write: false,
  });
  testContext.after(() => bundler.dispose());
  const { port } = await bundler.serve({ servedir: folder, host: "127.0.0.1", port: 0 });
  const origin = `http://127.0.0.1:${port}`;
  const server = await Server.start(testContext, ["--http-origins", origin]);
  const tickwell = (...words: string[]) =>
    execFileSync(`${process.env.TICKWELL_BIN}/tickwell`, words, {
      env: { TICKWELL_SERVER: server.grpc, TICKWELL_WORLD: "zone" },
    });
  tickwell("create", `${EXAMPLES}/tutorial/zone.yaml`);
  tickwell("clock", "manual");
  const browser = await launchChromium();
  testContext.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`${origin}/?server=${server.url}&world=zone`);
  await page.getByText("game.py").waitFor();

  tickwell("spawn", "player", "--key", "ann", "--at", "0,-38");
  tickwell("viewer", "ann", "--follow", "ann");
  await page.reload();
  await page.getByText(/^ann sees [23] others$/).waitFor();
  const middle = await page
    .locator("canvas")
    .evaluate((canvas: HTMLCanvasElement) => [
      ...(canvas.getContext("2d")?.getImageData(320, 320, 1, 1).data ?? []),
    ]);
  assert.deepEqual(middle, [0x3b, 0x8f, 0xe0, 0xff]);
});
