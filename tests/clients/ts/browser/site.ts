// Chromium, and a site on loopback whose page holds one bundled module as the global `lib`.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { type Browser, chromium, type Page } from "playwright-core";

export interface Site {
  /** Reaches the site under a name, which Chromium maps to loopback if it ends in `.test`. */
  origin(host?: string): string;
  /** Loads the page afresh. There is only one tab, since a new one takes a second. */
  open(origin: string): Promise<Page>;
  close(): Promise<void>;
}

export const launchChromium = (): Promise<Browser> =>
  chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--no-proxy-server", "--host-resolver-rules=MAP *.test 127.0.0.1"],
  });

export async function startSite(module: URL): Promise<Site> {
  const server = serve(await bundle(module));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const browser = await launchChromium();
  const page = await browser.newPage();
  return {
    origin: (host = "127.0.0.1") => `http://${host}:${(server.address() as AddressInfo).port}`,
    async open(origin) {
      await page.goto(origin);
      return page;
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

// For browsers, this fails on an import of anything of Node.
async function bundle(module: URL): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(module)],
    bundle: true,
    platform: "browser",
    globalName: "lib",
    write: false,
  });
  return outputFiles[0].text;
}

function serve(script: string) {
  return createServer((request, response) => {
    const isScript = request.url === "/lib.js";
    response.setHeader("content-type", `text/${isScript ? "javascript" : "html"}; charset=utf-8`);
    response.end(isScript ? script : '<!doctype html><script src="/lib.js"></script>');
  });
}
