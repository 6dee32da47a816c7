// A backend that spawns a troll, hits it, runs frames, and watches it recover. Start the server
// with `--config client/examples/arena.yaml`, and then run `npm ci && npm start` here.
import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import type { ProtoGrpcType } from "./generated/service";
import type { SpawnResponse__Output } from "./generated/tickwell/v1/SpawnResponse";
import type { WatchResponse__Output } from "./generated/tickwell/v1/WatchResponse";

// Ids have 64 bits, so they travel as strings.
const definition = loadSync("tickwell/v1/service.proto", {
  includeDirs: ["../../../proto"],
  longs: String,
  defaults: true,
});
const api = grpc.loadPackageDefinition(definition) as unknown as ProtoGrpcType;
const server = new api.tickwell.v1.TickwellService(
  process.env.TICKWELL_SERVER ?? "127.0.0.1:7420",
  grpc.credentials.createInsecure(),
  { "grpc.enable_http_proxy": 0 },
);
const auth = new grpc.Metadata();
auth.set("authorization", `Bearer ${process.env.TICKWELL_TOKEN ?? "none"}`);

function reply<Reply>(call: (done: grpc.requestCallback<Reply>) => void): Promise<Reply> {
  return new Promise((resolve, reject) => {
    call((error, value) => (value ? resolve(value) : reject(error)));
  });
}

async function play(): Promise<void> {
  const spawned = await reply<SpawnResponse__Output>((done) =>
    server.Spawn({ entityConfig: "troll" }, auth, done),
  );
  const ids = [spawned.firstId];

  // A watch can start right after any reply, so it misses nothing.
  const watch = server.Watch({ ids, afterSequence: spawned.header?.sequence }, auth);

  await reply((done) =>
    server.Modify({ ids, add: [{ attribute: "Health", values: [-90] }] }, auth, done),
  );
  for (let frame = 0; frame < 90; frame++) await reply((done) => server.Step({}, auth, done));

  for await (const message of watch as AsyncIterable<WatchResponse__Output>) {
    for (const event of message.events) {
      console.log(`${event.entered ? "wounded" : "recovered"} at ${event.value}`);
      if (!event.entered) return watch.cancel();
    }
  }
}

play().finally(() => server.close());
