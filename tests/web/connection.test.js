import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "./session.js";

const [ADMIN, WRITER, READER] = ["admin", "writer", "reader"].map(
  (name) => `secret-of-the-${name}`,
);
const SIGNED_IN = {
  tokens: `admin ${ADMIN}\nwrite ${WRITER}\nread ${READER}`,
  signsInWith: READER,
};

inspect(
  "each role has its controls, and the others say what they need",
  SIGNED_IN,
  async ({ page, shown, signIn }) => {
    await shown("header .why", "it needs the role write, and your token has read");
    await page.click("#other-token");
    await signIn(` ${WRITER} `);
    await shown("header .why", "Forks are off: it needs the role admin, and your token has write");
    await page.click("#step");
    await shown("#facts", "tick2");
    assert.equal(await page.isDisabled("#check-config"), true);
  },
);

inspect(
  "a revoked token is asked for once, and nothing is sent meanwhile",
  SIGNED_IN,
  async (session) => {
    const { page, shown, gone, signIn } = session;
    const challenges = [];
    page.on(
      "response",
      (response) =>
        response.status() === 401 && challenges.push(response.headers()["www-authenticate"]),
    );
    session.write("tokens", `admin ${ADMIN}`);
    session.server.kill("SIGHUP");
    await shown("#sign-in");
    await sleep(1_500);
    const refused = challenges.length;
    await sleep(1_500);
    assert.deepEqual(challenges, Array(refused).fill("Bearer"));
    await signIn("secret-of-a-stranger");
    await shown("#sign-in-refusal", /Not signed in: .*token/);
    await signIn(ADMIN);
    await shown("#other-token", "Role admin");
    await gone("#problem");
    assert.equal(await page.isHidden("#sign-in"), true);
  },
);

inspect("signing out forgets the token and the world", SIGNED_IN, async (session) => {
  await session.edit("constant_rate: 2", "constant_rate: 7");
  session.page.once("dialog", (dialog) => dialog.dismiss());
  await session.page.click("#sign-out");
  await session.page.reload();
  await session.shown("#config-state", "Edited");
  session.page.once("dialog", (dialog) => dialog.accept());
  await session.page.click("#sign-out");
  await session.shown("#sign-in-reason", "needs a token");
  await session.open("?again");
  await session.shown("#sign-in-reason", "needs a token");
  assert.equal(await session.page.locator("#facts dd, #worlds td").count(), 0);
});

inspect("a server that hangs is shown before any call gives up", async (session) => {
  session.server.kill("SIGSTOP");
  await session.shown("#problem", "busy or hangs");
  session.server.kill("SIGCONT");
  await session.gone("#problem");
});

inspect("a lost connection is shown, and the page recovers", async (session) => {
  await session.stopServer();
  await session.shown("#problem", "connection is lost");
  await session.startServer();
  session.tickwell("step", "--frames", "7");
  await session.shown("#facts", "tick7");
  await session.gone("#problem");
});
