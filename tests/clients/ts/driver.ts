// Carries out the commands of the shared behaviours, which ../driver.py describes. With `--http`
// the client calls the HTTP port.
import { createInterface } from "node:readline";
import { type AreaEntity, AreaMirror, Client, type Row, TickwellError } from "tickwell";
import type { Event } from "tickwell/v1/reply_pb";
import { collect } from "./support/iterate.js";

interface Connect {
  address: string;
  token?: string;
  timeout_ms?: number;
  retry_for_ms?: number;
  tls?: { ca: string; certificate?: string; key?: string };
}

let client: Client;
let snapshot: Blob;

const commands = {
  connect({ address, token, timeout_ms, retry_for_ms, tls }: Connect) {
    const scheme = process.argv.includes("--http") ? `${tls ? "https" : "http"}://` : "";
    client = new Client({
      address: address
        .replace(/^ipv4:/, "")
        .split(",")
        .map((node) => scheme + node),
      token,
      timeout: timeout_ms,
      retryFor: retry_for_ms,
      tls: tls && { ca: tls.ca, cert: tls.certificate, key: tls.key },
    });
    answer({});
  },

  async spawn({ entity_config, keys, x }: { entity_config: string; keys: string[]; x: number[] }) {
    const reply = await client.spawn({ entityConfig: entity_config, keys, positions: { x } });
    answer({ first_id: reply.firstId, sequence: reply.header?.sequence });
  },

  async modify(command: { ids: string[]; keys: string[]; attribute: string; add: number }) {
    const { header, events } = await client.modify({
      ids: command.ids.map(BigInt),
      keys: command.keys,
      add: { [command.attribute]: command.add },
    });
    answer({ sequence: header?.sequence, events: events.map(eventToJson) });
  },

  async burst({ keys }: { keys: string[] }) {
    const earn = (key: string) =>
      client.modify({ keys: key, add: { Gold: 1 } }).then(
        ({ header }) => header?.sequence,
        ({ kind, message }: TickwellError) => `${kind.toUpperCase()}: ${message}`,
      );
    answer({ outcomes: await Promise.all(keys.map(earn)) });
  },

  async each({ keys }: { keys: string[] }) {
    const earn = (key: string) => ({ commands: [{ modify: { keys: key, add: { Gold: 1 } } }] });
    const { results } = await client.applyEach({ transactions: keys.map(earn) });
    answer({ codes: results.map(({ code }) => code) });
  },

  async mirrors({ prefix, radius }: { prefix: string; radius: number }) {
    const mirror = new AreaMirror();
    for await (const message of client.watchAreas({ viewerPrefix: prefix, radius })) {
      mirror.apply(message);
      if (!message.entities?.complete) continue;
      const keysOf = (viewer: string) => mirror.entitiesNear(viewer).map(({ key }) => key);
      const keys = Object.fromEntries(mirror.viewers().map((viewer) => [viewer, keysOf(viewer)]));
      answer({ sequence: mirror.header?.sequence, keys });
    }
  },

  async walk({ key, x, relative }: { key: string; x: number[]; relative: boolean }) {
    const { header } = await client.walk({ keys: key, waypoints: x.map((x) => ({ x })), relative });
    answer({ sequence: header?.sequence });
  },

  async follow({ viewer, key }: { viewer: string; key: string }) {
    const { header } = await client.updateViewers({ set: { name: viewer, followKey: key } });
    answer({ sequence: header?.sequence });
  },

  async step({ frames, delta_ms }: { frames: number; delta_ms: number }) {
    const { header, hash, events } = await client.step({ frames, delta: delta_ms, withHash: true });
    const { tick, sequence } = header ?? {};
    answer({ tick, sequence, hash, events: events.map(eventToJson) });
  },

  async snapshot() {
    snapshot = new Blob((await collect(client.snapshot())) as BlobPart[]);
    answer({});
  },

  async restore({ world }: { world: string }) {
    answer({ hash: (await client.restore({ world }, snapshot)).hash });
  },

  // The pages show where the rows are cut.
  async query({ page_size }: { page_size: number }) {
    const request = { pageSize: page_size, projected: true, withKeys: true, withPositions: true };
    const entities = [];
    for await (const row of client.queryRows(request)) entities.push(entityToJson(row));
    const pages = [];
    for await (const { ids } of client.queryPages(request)) {
      pages.push(entities.splice(0, ids.length));
    }
    answer({ pages: entities.length > 0 ? [...pages, entities] : pages });
  },

  async watch({ after_sequence }: { after_sequence?: string }) {
    const afterSequence = after_sequence === undefined ? undefined : BigInt(after_sequence);
    for await (const { events } of client.watch({ afterSequence })) {
      answer({ events: events.map(eventToJson) });
    }
  },

  async mirror(command: { viewer: string; radius: number; leave_radius?: number }) {
    const { viewer, radius, leave_radius: leaveRadius } = command;
    const mirror = new AreaMirror();
    for await (const message of client.watchArea({ viewer, radius, leaveRadius })) {
      mirror.apply(message);
      if (!message.complete) continue;
      const entities = mirror.entities(mirror.header?.time);
      const vx = entities.map(({ velocity }) => velocity.x);
      answer({ sequence: mirror.header?.sequence, entities: entities.map(entityToJson), vx });
    }
  },
};

function eventToJson({ id, key, threshold, entered }: Event) {
  return { id, key, threshold, entered };
}

function entityToJson({ id, key, position, values }: Row | AreaEntity) {
  return { id, key, x: position?.x, values };
}

function answer(fields: object): void {
  console.log(
    JSON.stringify(fields, (_, value) => (typeof value === "bigint" ? `${value}` : value)),
  );
}

for await (const line of createInterface({ input: process.stdin })) {
  const command = JSON.parse(line);
  try {
    await commands[command.op as keyof typeof commands](command);
  } catch (error) {
    if (!(error instanceof TickwellError)) throw error;
    const code = error.kind === "canceled" ? "CANCELLED" : error.kind.toUpperCase();
    answer({ error: { code, message: error.message } });
  }
}
