// The mirror on its own, with messages that a small world does not send.
import assert from "node:assert/strict";
import { test } from "node:test";
import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { AreaMirror } from "tickwell";
import { WatchAreaResponseSchema } from "tickwell/v1/area_pb";

// At 2 s, the entity has 10 Health and gains 4 a second.
function arrival(
  id: bigint,
  fields: Omit<MessageInitShape<typeof WatchAreaResponseSchema>, "$typeName">,
) {
  return create(WatchAreaResponseSchema, {
    header: { time: { seconds: 2n } },
    ids: [id],
    entered: [{ id, entityConfig: "troll" }],
    positions: { x: [1], y: [2], z: [3] },
    columns: [{ attribute: "Health", values: [10] }],
    rates: [{ attribute: "Health", values: [4] }],
    ...fields,
  });
}

const idsOf = (mirror: AreaMirror) => mirror.entities().map(({ id }) => id);

test("an update shows when all of it has come, by id", () => {
  const mirror = new AreaMirror();
  mirror.apply(arrival(2n ** 53n + 1n, { reset: true }));
  assert.deepEqual([mirror.header, idsOf(mirror)], [undefined, []]);
  mirror.apply(arrival(2n ** 53n, { complete: true }));
  assert.deepEqual(idsOf(mirror), [2n ** 53n, 2n ** 53n + 1n]);
});

test("a reset drops the rows and the half of an update from before", () => {
  const mirror = new AreaMirror();
  mirror.apply(arrival(1n, { complete: true }));
  mirror.apply(arrival(2n, {}));
  mirror.apply(arrival(3n, { reset: true }));
  assert.deepEqual(idsOf(mirror), [1n]);
  mirror.apply(arrival(4n, { complete: true }));
  assert.deepEqual(idsOf(mirror), [3n, 4n]);
});

test("a value follows its rate, and its name has any letter case", () => {
  const mirror = new AreaMirror();
  mirror.apply(arrival(1n, { complete: true }));
  assert.equal(mirror.value(1, "health"), 10);
  assert.equal(mirror.value(1n, "HEALTH", 2500), 12);
  assert.equal(mirror.value(1n, "toString"), undefined);
  assert.equal(mirror.value(2n, "Health"), undefined);
});

test("a position follows its velocity, until a row without one", () => {
  const mirror = new AreaMirror();
  mirror.apply(arrival(1n, { complete: true, velocities: { x: [2], y: [-4], z: [0] } }));
  const [walker] = mirror.entities(2500);
  assert.deepEqual(walker?.position, { x: 2, y: 0, z: 3 });
  assert.deepEqual(walker?.velocity, { x: 2, y: -4, z: 0 });
  assert.deepEqual(mirror.position(1, 3000), { x: 3, y: -2, z: 3 });
  assert.equal(mirror.position(2), undefined);
  mirror.apply(arrival(1n, { complete: true, entered: [], velocities: {} }));
  assert.deepEqual(mirror.position(1, 3000), { x: 1, y: 2, z: 3 });
});

test("time goes on at the world's scale", (context) => {
  const clock = context.mock.method(performance, "now", () => 70_000);
  const mirror = new AreaMirror();
  mirror.apply(arrival(1n, { complete: true, timeScale: 10 }));
  clock.mock.mockImplementation(() => 70_100);
  assert.deepEqual([mirror.now(), mirror.entities()[0]?.values], [3000, { Health: 14 }]);
});

test("an effect runs down, unless its entity is frozen", () => {
  const effects = [{ name: "stun", timeLeft: { seconds: 2n } }, { name: "curse" }];
  const mirror = new AreaMirror();
  mirror.apply(arrival(1n, { states: [{ effects, thresholds: ["wounded"] }] }));
  mirror.apply(arrival(2n, { states: [{ effects, frozen: true }], complete: true }));
  const timesLeft = (time: number) =>
    mirror.entities(time).flatMap((entity) => entity.effects.map(({ timeLeft }) => timeLeft));
  assert.deepEqual(timesLeft(2500), [1500, undefined, 2000, undefined]);
  assert.deepEqual(timesLeft(9000), [0, undefined, 2000, undefined]);
  assert.deepEqual(mirror.entities()[0]?.thresholds, ["wounded"]);
});
