// Each of these is refused before anything is sent. The compiler refuses the marked ones too.
import assert from "node:assert/strict";
import { test } from "node:test";
import { create } from "@bufbuild/protobuf";
import { Client, type ClientOptions } from "tickwell";
import { PauseRequestSchema } from "tickwell/v1/worlds_pb";

// Were a request let through, this would keep it from being sent.
const client = new Client();
client.close();

const PEM = "-----BEGIN CERTIFICATE-----";

const calls: [RegExp, () => Promise<unknown>][] = [
  [
    /^DespawnRequest.ids\[1\]: .* too large to be exact/,
    () => client.despawn({ ids: [1, 2 ** 53] }),
  ],
  [/ids: expected a bigint .* got -1n$/, () => client.despawn({ ids: -1n })],
  [/ids: .* got 18446744073709551616n$/, () => client.despawn({ ids: 2n ** 64n })],
  [/ids: .* got 1.5$/, () => client.despawn({ ids: 1.5 })],
  // @ts-expect-error
  [/ids: .* got "grog"$/, () => client.despawn({ ids: "grog" })],
  // @ts-expect-error
  [/keys\[0\]: expected a string, got 7$/, () => client.despawn({ keys: [7] })],
  // @ts-expect-error
  [/keys: expected a string, got null$/, () => client.despawn({ keys: null })],
  // @ts-expect-error
  [/select.key: there is no such field; .* keys/, () => client.despawn({ select: { key: "a" } })],
  // @ts-expect-error
  [/select: .* instance of Promise$/, () => client.despawn({ select: Promise.resolve({}) })],
  // @ts-expect-error
  [/^SpawnRequest: expected the fields of SpawnRequest, got "troll"$/, () => client.spawn("troll")],
  // @ts-expect-error
  [/instance of tickwell.v1.PauseRequest$/, () => client.step(create(PauseRequestSchema))],
  [/frames: expected a whole number .* got -1$/, () => client.step({ frames: -1 })],
  [/^StepRequest.frames: it is 0, which the server/, () => client.step({ frames: 0 })],
  [/step.frames: it is 0/, () => client.apply({ commands: { step: { frames: 0 } } })],
  [/count: it is 0/, () => client.spawn({ entityConfig: "troll", count: 0 })],
  [/keys: it is empty/, () => client.spawn({ entityConfig: "troll", keys: [] })],
  [
    /select.ids: it is empty/,
    () => client.despawn({ select: { ids: [], entityConfigs: "troll" } }),
  ],
  [/select.lods: it is empty/, () => client.pinLod({ select: { lods: [], keys: "grog" } })],
  [/^QueryRequest.keys: it is empty/, () => client.query({ keys: new Set() })],
  [/^QueryRequest.ids: it is empty/, () => client.queryRows({ ids: [], keys: [] }).next()],
  [/^WatchRequest.ids: it is empty/, () => client.watch({ ids: [] }).next()],
  [/^ListEventsRequest.keys: it is empty/, () => client.listEvents({ keys: [] })],
  [/near.entity: it is 0/, () => client.query({ near: { entity: 0n, radius: 1 } })],
  [/set.followKey: it is empty/, () => client.updateViewers({ set: { followKey: "" } })],
  [
    /waypoints\[0\]: expected the fields of Positions, got 3$/,
    // @ts-expect-error
    () => client.walk({ waypoints: [3, 4] }),
  ],
  [/delta: expected a number of milliseconds.* got NaN$/, () => client.step({ delta: NaN })],
  // @ts-expect-error
  [/delta: .* got "1s"$/, () => client.step({ delta: "1s" })],
  // @ts-expect-error
  [/add.Health: expected a number, got "9"$/, () => client.modify({ add: { Health: "9" } })],
  // @ts-expect-error
  [/add: .* got an instance of Map$/, () => client.modify({ add: new Map([["Health", 9]]) })],
  // @ts-expect-error
  [/lod: expected one of .*Lod.HIGH.* got "high"$/, () => client.pinLod({ lod: "high" })],
  [/where.above: it cannot go with below/, () => client.query({ where: { below: 2, above: 1 } })],
  // @ts-expect-error
  [/^file: expected a Blob or a Uint8Array/, () => client.restore({}, "world.snapshot")],
  [/^timeout: .* got 0$/, () => client.step({}, { timeout: 0 })],
  // @ts-expect-error
  [/^options.timeoutMs: there is no such option/, () => client.step({}, { timeoutMs: 5 })],
  // @ts-expect-error
  [/^signal: .* AbortController$/, () => client.step({}, { signal: new AbortController() })],
];

const options: [RegExp, ClientOptions][] = [
  [/^address: expected host:port .* got "localhost"$/, { address: "localhost" }],
  [/^address: .* got "localhost:99999"$/, { address: "localhost:99999" }],
  [/^address: .* got "grpc:/, { address: "grpc://localhost:7420" }],
  [/^address: the list is empty$/, { address: [] }],
  [/^address: a URL may have no user, password/, { address: "http://me:secret@localhost" }],
  [/^address: .* would not use TLS/, { address: "http://localhost:7421", tls: true }],
  [/^token: it has a space, a line end(?!.*secret)/, { token: "secret\n" }],
  [/^retryFor: .* got -1$/, { retryFor: -1 }],
  [/^tls.ca: expected the contents of a PEM file/, { tls: { ca: "ca.pem" } }],
  [/^tls: give both cert and key/, { tls: { cert: PEM } }],
  [/^tls: the certificate and its key cannot be used/, { tls: { cert: PEM, key: PEM } }],
  // @ts-expect-error
  [/^options: expected an object with any of address/, "localhost:7420"],
];

const refusal = (message: RegExp) => ({ name: "TickwellError", kind: "invalid_argument", message });

test("a bad request is refused with its cause", async () => {
  for (const [message, call] of calls) await assert.rejects(call, refusal(message));
});

test("a bad option is refused with its cause", () => {
  for (const [message, bad] of options) assert.throws(() => new Client(bad), refusal(message));
});
