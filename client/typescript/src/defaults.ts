// On the wire, 0 and an empty list are the same as a field that is left out. Where that means
// something else, such as every entity, a caller who wrote one is refused.
import type { DescMessage } from "@bufbuild/protobuf";
import { invalid } from "./errors.js";

type Fields = Record<string, unknown>;

const COUNTS = ["count", "frames", "steps"];

// By message, the groups of lists that may not all be empty.
const ENTITIES = ["ids", "keys"];
const NEVER_EMPTY: Record<string, string[][]> = {
  ListEventsRequest: [ENTITIES],
  QueryRequest: [ENTITIES],
  Selector: [ENTITIES, ["entityConfigs"], ["lods"]],
  SpawnRequest: [["keys"]],
  WatchRequest: [ENTITIES],
};

// By message, the id and the key of the entity that it may name. Without one it is at the origin.
const ONE_ENTITY: Record<string, string[]> = {
  Sphere: ["entity", "key"],
  Viewer: ["follow", "followKey"],
};

/** `input` is the plain object that the caller wrote, and `message` what was made of it. */
export function checkNoSilentDefaults(
  schema: DescMessage,
  input: Fields,
  message: Fields,
  path: string,
): void {
  const zero = COUNTS.find((name) => input[name] === 0);
  if (zero) throw takenForDefault(`${path}.${zero}`, "0");
  for (const group of NEVER_EMPTY[schema.name] ?? []) {
    const given = group.find((name) => input[name] !== undefined);
    const isEmpty = group.every((name) => (message[name] as unknown[]).length === 0);
    if (given && isEmpty) throw takenForDefault(`${path}.${given}`, "empty");
  }
  const names = ONE_ENTITY[schema.name] ?? [];
  const named = names.find((name) => input[name] !== undefined);
  if (named && !names.some((name) => message[name])) {
    throw takenForDefault(`${path}.${named}`, input[named] === "" ? "empty" : "0");
  }
}

function takenForDefault(path: string, value: string): Error {
  const problem = `it is ${value}, which the server would take for leaving it out`;
  return invalid(path, `${problem}; skip the call, or do leave it out`);
}
