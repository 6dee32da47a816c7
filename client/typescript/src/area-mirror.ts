import { type DurationInput, toDuration, toMilliseconds } from "./duration.js";
import type {
  AreaState,
  ViewerUpdate,
  WatchAreaResponse,
  WatchAreasResponse,
} from "./generated/tickwell/v1/area_pb.js";
import type { ResponseHeader } from "./generated/tickwell/v1/reply_pb.js";
import { type Point, pointAt, valuesAt } from "./rows.js";
import { toUint64 } from "./scalars.js";

/** One instance of an effect on an entity in an area. */
export interface AreaEffect {
  name: string;
  strength: number;
  /** In milliseconds. Undefined if it lasts until it is removed. */
  timeLeft: number | undefined;
  source: string;
  dormant: boolean;
}

/** One entity in an area, at some time. */
export interface AreaEntity {
  id: bigint;
  entityConfig: string;
  /** Empty for an entity without one. */
  key: string;
  position: Point;
  /** The change of each coordinate per second. */
  velocity: Point;
  /** By attribute, as the schema spells it. */
  values: Record<string, number>;
  /** Empty unless the area has `withEffects`. */
  effects: AreaEffect[];
  /** Those that hold. Empty unless the area has `withThresholds`. */
  thresholds: string[];
}

// An entity as the server last sent it.
interface Sample extends Omit<AreaEntity, "effects" | "thresholds"> {
  state: AreaState | undefined;
  rates: Record<string, number>;
  microseconds: number;
}

/**
 * Holds what is near one viewer or many, and works out its values and positions between messages. Times
 * count from the world's start.
 *
 * ```ts
 * const mirror = new AreaMirror();
 * for await (const message of client.watchArea({ viewer: "alice", radius: 50 })) {
 *   mirror.apply(message);
 * }
 * // Meanwhile, on each frame:
 * for (const entity of mirror.entities()) draw(entity.position, entity.values.Health);
 * ```
 */
export class AreaMirror {
  readonly #samples = new Map<bigint, Sample>();
  readonly #idsByViewer = new Map<string, Set<bigint>>();
  #incomplete: [WatchAreaResponse, ViewerUpdate[]][] = [];
  #header: ResponseHeader | undefined;
  #receivedAt = 0;
  #timeScale = 0;

  /**
   * Takes the messages of `watchArea` or of `watchAreas` in their order. An update shows when all
   * of it has come.
   */
  apply(message: WatchAreaResponse | WatchAreasResponse): void {
    const { entities, viewers } =
      "viewers" in message ? message : { entities: message, viewers: [] };
    if (!entities) return;
    if (entities.reset) this.#incomplete = [];
    this.#incomplete.push([entities, viewers]);
    if (!entities.complete) return;
    for (const [rows, updates] of this.#incomplete.splice(0)) {
      this.#takeRows(rows);
      for (const update of updates) this.#takeViewer(update);
    }
    this.#header = entities.header;
    this.#receivedAt = performance.now();
    this.#timeScale = entities.timeScale;
  }

  /** Of the last update. Undefined until the first has come. */
  get header(): ResponseHeader | undefined {
    return this.#header;
  }

  /**
   * The time of that update in milliseconds, and what a real-time world has added since it came.
   * Under a manual clock a step that changes no row sends nothing, so pass the time of its reply
   * to `value`, `position` and `entities`.
   */
  now(): number {
    const sinceUpdate = (performance.now() - this.#receivedAt) * this.#timeScale;
    return toMilliseconds(this.#header?.time) + sinceUpdate;
  }

  /**
   * Undefined if the entity is not in the area, or the attribute is not watched. A value that
   * reaches a bound overshoots it until the row which says so has come.
   */
  value(id: bigint | number, attribute: string, time?: DurationInput): number | undefined {
    const sample = this.#samples.get(toUint64(id, "id"));
    if (!sample) return undefined;
    const wanted = foldCase(attribute);
    const name = Object.keys(sample.values).find((own) => foldCase(own) === wanted);
    if (name === undefined) return undefined;
    return extrapolate(sample, name, toMicroseconds(time ?? this.now()));
  }

  /**
   * Undefined if the entity is not in the area. A walker overshoots a waypoint until the row which
   * says so has come.
   */
  position(id: bigint | number, time?: DurationInput): Point | undefined {
    const sample = this.#samples.get(toUint64(id, "id"));
    return sample && positionAt(sample, toMicroseconds(time ?? this.now()));
  }

  /** All that are in the area, by id. */
  entities(time?: DurationInput): AreaEntity[] {
    const microseconds = toMicroseconds(time ?? this.now());
    const entities = Array.from(this.#samples.values(), (one) => entityAt(one, microseconds));
    return entities.sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  /** Those of `watchAreas`. The methods above serve all their areas together. */
  viewers(): string[] {
    return [...this.#idsByViewer.keys()].sort();
  }

  /** Those in one viewer's area, ascending. Empty if there is no such viewer. */
  idsNear(viewer: string): bigint[] {
    return [...(this.#idsByViewer.get(viewer) ?? [])].sort((a, b) => (a < b ? -1 : 1));
  }

  /** The entities that have those ids. */
  entitiesNear(viewer: string, time?: DurationInput): AreaEntity[] {
    const microseconds = toMicroseconds(time ?? this.now());
    const samples = this.idsNear(viewer).flatMap((id) => this.#samples.get(id) ?? []);
    return samples.map((sample) => entityAt(sample, microseconds));
  }

  #takeViewer({ viewer, entered, left, gone }: ViewerUpdate): void {
    const ids = this.#idsByViewer.get(viewer) ?? new Set();
    for (const id of left) ids.delete(id);
    for (const id of entered) ids.add(id);
    if (gone) this.#idsByViewer.delete(viewer);
    else this.#idsByViewer.set(viewer, ids);
  }

  #takeRows(message: WatchAreaResponse): void {
    if (message.reset) {
      this.#samples.clear();
      this.#idsByViewer.clear();
    }
    for (const id of message.left) this.#samples.delete(id);
    const arrivals = new Map(message.entered.map((arrival) => [arrival.id, arrival]));
    const microseconds = toMicroseconds(message.header?.time ?? 0);
    for (const [index, id] of message.ids.entries()) {
      const names = arrivals.get(id) ?? this.#samples.get(id);
      this.#samples.set(id, {
        id,
        entityConfig: names?.entityConfig ?? "",
        key: names?.key ?? "",
        position: pointAt(message.positions, index),
        velocity: pointAt(message.velocities, index),
        values: valuesAt(message.columns, index),
        rates: valuesAt(message.rates, index),
        state: message.states[index],
        microseconds,
      });
    }
  }
}

function entityAt(sample: Sample, microseconds: number): AreaEntity {
  const { id, entityConfig, key, velocity } = sample;
  const position = positionAt(sample, microseconds);
  const values = Object.fromEntries(
    Object.keys(sample.values).map((name) => [name, extrapolate(sample, name, microseconds)]),
  );
  const effects = effectsAt(sample, microseconds);
  const thresholds = [...(sample.state?.thresholds ?? [])];
  return {
    id,
    entityConfig,
    key,
    position,
    velocity: { ...velocity },
    values,
    effects,
    thresholds,
  };
}

function effectsAt(sample: Sample, microseconds: number): AreaEffect[] {
  const age = sample.state?.frozen ? 0 : microseconds - sample.microseconds;
  return (sample.state?.effects ?? []).map(({ name, strength, timeLeft, source, dormant }) => ({
    name,
    strength,
    timeLeft: timeLeft && Math.max(toMicroseconds(timeLeft) - age, 0) / 1e3,
    source,
    dormant,
  }));
}

function positionAt(sample: Sample, microseconds: number): Point {
  const seconds = (microseconds - sample.microseconds) / 1e6;
  const along = (axis: keyof Point) => sample.position[axis] + sample.velocity[axis] * seconds;
  return { x: along("x"), y: along("y"), z: along("z") };
}

function extrapolate(sample: Sample, name: string, microseconds: number): number {
  const seconds = (microseconds - sample.microseconds) / 1e6;
  return (sample.values[name] ?? 0) + (sample.rates[name] ?? 0) * seconds;
}

// Whole microseconds are exact in a number for all of a world's 100 years.
function toMicroseconds(time: DurationInput): number {
  const { seconds, nanos } = toDuration(time, "time");
  return Number(seconds) * 1e6 + Math.round(nanos / 1e3);
}

// As the server matches the names of attributes: only ASCII letters have a case.
function foldCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}
