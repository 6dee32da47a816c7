// What the shared behaviours leave out: the ways to write a request, and the rarer calls.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { openAsBlob } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { create } from "@bufbuild/protobuf";
import { Client, Clock, EventType, Lod, toMilliseconds } from "tickwell";
import { TickwellService } from "tickwell/v1/service_pb";
import { StepRequestSchema } from "tickwell/v1/worlds_pb";
import { collect } from "../support/iterate.js";
import { testEachProtocol } from "../support/protocols.js";

test("every call of the service is a method of the client", () => {
  const missing = TickwellService.methods.filter(
    ({ localName }) => !(localName in Client.prototype),
  );
  assert.deepEqual(missing, []);
});

testEachProtocol(
  "lists are iterables or single items, and columns go by name",
  async ({ client }) => {
    const { firstId } = await client.spawn({
      entityConfig: "troll",
      keys: new Set(["ugg", "zug"]),
      positions: { x: new Float64Array([1, 2]), y: 5 },
      attributes: { Health: [10, 30], Gold: 7 },
    });
    const rows = client.queryRows({
      ids: new BigUint64Array([firstId, firstId + 1n]),
      where: { attribute: "Health", below: 20 },
      withKeys: true,
      withPositions: true,
      withLods: true,
    });
    const [position, values] = [
      { x: 1, y: 5, z: 0 },
      { Health: 10, Gold: 7 },
    ];
    assert.deepEqual(await collect(rows), [
      { id: firstId, key: "ugg", lod: Lod.HIGH, position, values },
    ]);
  },
);

testEachProtocol("durations are milliseconds, exact to the microsecond", async ({ client }) => {
  const first = await client.step({ delta: 1500.001 });
  assert.equal(toMilliseconds(first.header?.time), 1500.001);
  const second = await client.step({ delta: first.header?.time });
  assert.equal(toMilliseconds(second.header?.time), 3000.002);
  const years = await client.step({ delta: 3_000_000_000_001 });
  assert.deepEqual(
    [years.header?.time?.seconds, years.header?.time?.nanos],
    [3_000_000_003n, 1_002_000],
  );
});

testEachProtocol("a batch is applied whole or not at all", async ({ client }) => {
  const earn = { modify: { ids: 1, add: { Gold: 3 }, returnAttributes: "Gold" } };
  const pay = { modify: { keys: "grog", require: { attribute: "Gold", atLeast: 5 } } };
  await assert.rejects(client.apply({ commands: [earn, pay] }), { kind: "failed_precondition" });
  const { header } = await client.apply({ commands: [earn, earn, pay, { step: { delta: 20 } }] });
  assert.equal(toMilliseconds(header?.time), 20);
  assert.equal((await client.getEntities({ keys: "grog" })).entities[0]?.attributes.Gold, 6);
});

testEachProtocol("a generated message is taken, and left as it was", async ({ client }) => {
  const request = create(StepRequestSchema, { frames: 2 });
  await client.step(request);
  assert.equal((await client.step(request)).header?.tick, 4n);
  assert.deepEqual(request, create(StepRequestSchema, { frames: 2 }));
});

testEachProtocol(
  "a message from a reply can be spread, with fields replaced",
  async ({ client }) => {
    const { config } = await client.getWorld();
    assert.ok(config);
    const reply = await client.updateConfig({
      config: { ...config, effects: { name: "dazed", duration: 1500 } },
    });
    assert.equal(reply.changes.length, 1);
    assert.equal(toMilliseconds((await client.getWorld()).config?.effects[0]?.duration), 1500);
  },
);

testEachProtocol("a caller's own request id is kept", async ({ client }) => {
  await client.step({ requestId: "once" });
  assert.equal((await client.step({ requestId: "once" })).header?.tick, 1n);
});

testEachProtocol(
  "a client has a world, unless a request names one",
  async ({ port, addressOf }) => {
    const client = new Client({ address: addressOf(port), world: "cave" });
    await client.createWorld({
      config: {
        schemas: { vital: { attributes: { name: "Air", initial: 9 } }, combat: {}, support: {} },
        effects: { name: "dazed", duration: 1000 },
        entityConfigs: { name: "bat", attributes: { initial: { Air: 4 } } },
      },
    });
    const { firstId: ids } = await client.spawn({ entityConfig: "bat" });
    await client.modify({ ids, applyEffects: "dazed" });
    const [bat] = (await client.getEntities({ ids })).entities;
    assert.deepEqual([bat?.attributes, bat?.effects[0]?.name], [{ Air: 4 }, "dazed"]);
    assert.equal((await client.getEntities({ world: "default", ids })).entities[0]?.key, "grog");
  },
);

testEachProtocol("each method makes its own call", async ({ client }) => {
  await client.move({ keys: "grog", positions: { z: 3 } });
  await client.updateViewers({ set: { name: "eye", ttl: 60_000 } });
  const { data } = await client.exportEntities({ keys: "grog", despawn: true });
  await client.importEntities({ data });
  await client.pause();
  assert.equal((await client.fastForward({ duration: 0 })).header?.tick, 1n);
  await client.setClock({ clock: Clock.MANUAL, timeScale: 2 });
  await client.forkWorld({ newWorld: "copy" });
  await client.resume();
  await client.despawn({ keys: "grog" });

  const { paused, timeScale, viewerCount, config } = await client.getWorld({ world: "copy" });
  assert.deepEqual([paused, timeScale, viewerCount], [true, 2, 2]);
  assert.equal((await client.getEntities({ world: "copy", ids: 2 })).entities[0]?.position?.z, 3);
  assert.equal(
    (await client.forecast({ world: "copy", ids: 2, step: 5 })).entities[0]?.key,
    "grog",
  );
  assert.deepEqual((await client.updateConfig({ config, dryRun: true })).changes, []);
  await client.deleteWorld({ world: "copy" });
  const { worlds } = await client.listWorlds();
  assert.deepEqual(
    worlds.map((world) => [world.paused, world.entityCount]),
    [[false, 0]],
  );
});

testEachProtocol(
  "a waypoint is a point, columns, or a position from a reply",
  async ({ client }) => {
    await client.spawn({
      entityConfig: "troll",
      keys: ["ugg", "zug"],
      walk: { waypoints: { x: [4, -4], y: 0 } },
    });
    const route = (await client.getEntities({ keys: "ugg" })).entities[0]?.route;
    assert.deepEqual([route?.velocity?.x, toMilliseconds(route?.arrivesAt)], [2, 2000]);
    const walk = { keys: "grog", waypoints: route?.waypoints, speeds: 1 };
    await client.apply({ commands: [{ walk }, { step: { delta: 2000 } }] });

    const { positions } = await client.query({ withPositions: true });
    assert.deepEqual(positions?.x, [2, 4, -4]);
    const { entities } = await client.forecast({ keys: "grog", step: 1000, steps: 3 });
    assert.deepEqual(entities[0]?.positions?.x, [3, 4, 4]);
    const { events } = await client.listEvents({ types: EventType.ARRIVED });
    assert.deepEqual(
      events.map(({ key }) => key),
      ["zug", "ugg"],
    );
  },
);

testEachProtocol("a viewer and a sphere go with an entity", async ({ client }) => {
  await client.spawn({ entityConfig: "troll", keys: "ugg", positions: { x: 50 } });
  await client.updateViewers({ set: { name: "camera", follow: 2 } });
  assert.equal((await client.getWorld()).viewers[0]?.position?.x, 50);
  for (const center of [{ entity: 2 }, { key: "ugg" }]) {
    assert.deepEqual((await client.query({ near: { ...center, radius: 5 } })).ids, [2n]);
  }
});

testEachProtocol("events come in pages", async ({ client }) => {
  await client.spawn({ entityConfig: "troll", keys: ["a", "b", "c"] });
  const request = { types: EventType.SPAWNED, keys: ["a", "b", "c"], pageSize: 2 };
  const pages = await collect(client.listEventsPages(request));
  assert.deepEqual(
    pages.map(({ events }) => events.map(({ key }) => key)),
    [["c", "b"], ["a"]],
  );
});

testEachProtocol("a snapshot of several messages goes to a file and back", async (setup) => {
  const { client, context } = setup;
  const directory = await mkdtemp(join(tmpdir(), "tickwell-"));
  context.after(() => rm(directory, { recursive: true }));
  const file = join(directory, "snapshot");
  const keys = Array.from({ length: 20_000 }, () => randomBytes(90).toString("base64"));
  await client.spawn({ entityConfig: "troll", keys });

  await writeFile(file, client.snapshot());
  const blob = await openAsBlob(file);
  assert.ok(blob.size > 2 ** 20);
  const { hash } = await client.restore({ world: "copy" }, blob);
  assert.equal(hash, (await client.getWorld({ withHash: true })).hash);

  await writeFile(file, "changed since it was opened");
  await assert.rejects(client.restore({ world: "late" }, blob), /file: it could not be read/);
  await assert.rejects(client.restore({ world: "empty" }, new Uint8Array()), /snapshot/);
});

testEachProtocol("a recording comes in pieces", async ({ client }) => {
  await client.step({ frames: 3 });
  const last = (await collect(client.record())).at(-1);
  assert.deepEqual([last?.isLast, last?.lastTick], [true, 3n]);
});
