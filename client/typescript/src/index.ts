// The public surface, together with the generated modules under `tickwell/v1/`.
export { type AreaEffect, type AreaEntity, AreaMirror } from "./area-mirror.js";
export { Client } from "./client.js";
export { type DurationInput, toMilliseconds } from "./duration.js";
export { type ErrorKind, TickwellError } from "./errors.js";
export { EventType } from "./generated/tickwell/v1/reply_pb.js";
export { Clock, Lod } from "./generated/tickwell/v1/types_pb.js";
export type { Input } from "./input.js";
export type { CallOptions, ClientOptions, TlsOptions } from "./options.js";
export type { Point, Row } from "./rows.js";
