import { create, type DescMessage, type MessageShape } from "@bufbuild/protobuf";
import type { Duration } from "@bufbuild/protobuf/wkt";
import { type Attempt, Connection } from "./connection.js";
import { toMilliseconds } from "./duration.js";
import { TickwellError } from "./errors.js";
import { Gatherer, outcomeOf } from "./gatherer.js";
import { TickwellService } from "./generated/tickwell/v1/service_pb.js";
import type { Input } from "./input.js";
import type * as v1 from "./messages.js";
import { type CallOptions, type ClientOptions, checkClientOptions } from "./options.js";
import { toRequest } from "./request.js";
import { Lanes } from "./request-ids.js";
import { type Row, rowsOf } from "./rows.js";
import { restoreAttempt } from "./upload.js";

const methods = TickwellService.method;
type Methods = typeof methods;
type UnaryName = {
  [Name in keyof Methods]: Methods[Name]["methodKind"] extends "unary" ? Name : never;
}[keyof Methods];
type Reply<Name extends UnaryName> = MessageShape<Methods[Name]["output"]>;

/**
 * Calls a Tickwell server. The .proto files document the calls, and {@link Input} says how to write
 * their requests. A failure is a `TickwellError`.
 *
 * A change gets a request id if it has none, so it is applied once however often it is retried.
 * Small changes that are under way at the same time share calls, unless they have options.
 * Pages and streams send nothing until they are iterated.
 *
 * ```ts
 * const client = new Client({ address: "127.0.0.1:7420" });
 * await client.spawn({ entityConfig: "troll", keys: "grog" });
 * await client.modify({ keys: "grog", add: { Health: -90 } });
 * await client.step({ delta: 500 });
 * ```
 */
export class Client {
  readonly #connection: Connection;
  readonly #world: string;
  readonly #lanes = new Lanes();
  readonly #gatherer: Gatherer;

  /** Connects on the first call, and again after a lost connection. */
  constructor(options: ClientOptions = {}) {
    checkClientOptions(options);
    this.#connection = new Connection(options);
    this.#world = options.world ?? "";
    this.#gatherer = new Gatherer(this.#sendGathered.bind(this), this.#connection.timeout);
  }

  /** Makes a world from a config. */
  createWorld(
    request: Input<v1.CreateWorldRequest>,
    options?: CallOptions,
  ): Promise<v1.CreateWorldResponse> {
    return this.#call("createWorld", request, options);
  }

  /** Switches a world to a new config, matching things by name. */
  updateConfig(
    request: Input<v1.UpdateConfigRequest>,
    options?: CallOptions,
  ): Promise<v1.UpdateConfigResponse> {
    return this.#call("updateConfig", request, options);
  }

  /** Removes a world and all in it. */
  deleteWorld(
    request: Input<v1.DeleteWorldRequest>,
    options?: CallOptions,
  ): Promise<v1.DeleteWorldResponse> {
    return this.#call("deleteWorld", request, options);
  }

  /** Lists the worlds. */
  listWorlds(
    request: Input<v1.ListWorldsRequest> = {},
    options?: CallOptions,
  ): Promise<v1.ListWorldsResponse> {
    return this.#call("listWorlds", request, options);
  }

  /** Describes a world: its config, clock, populations and frame timings. */
  getWorld(
    request: Input<v1.GetWorldRequest> = {},
    options?: CallOptions,
  ): Promise<v1.GetWorldResponse> {
    return this.#call("getWorld", request, options);
  }

  /** Makes entities of one entity config. Their ids count up from `firstId`. */
  spawn(request: Input<v1.SpawnRequest>, options?: CallOptions): Promise<v1.SpawnResponse> {
    return this.#call("spawn", request, options);
  }

  /** Removes entities. */
  despawn(request: Input<v1.DespawnRequest>, options?: CallOptions): Promise<v1.DespawnResponse> {
    return this.#call("despawn", request, options);
  }

  /** Sets and adds to attributes, and applies and removes effects. */
  modify(request: Input<v1.ModifyRequest>, options?: CallOptions): Promise<v1.ModifyResponse> {
    return this.#call("modify", request, options);
  }

  /** Moves entities, and ends their routes. */
  move(request: Input<v1.MoveRequest>, options?: CallOptions): Promise<v1.MoveResponse> {
    return this.#call("move", request, options);
  }

  /** Gives entities routes, which they then walk by themselves. Without waypoints they stop. */
  walk(request: Input<v1.WalkRequest>, options?: CallOptions): Promise<v1.WalkResponse> {
    return this.#call("walk", request, options);
  }

  /** Gives entities as data that any world can import. */
  exportEntities(
    request: Input<v1.ExportEntitiesRequest>,
    options?: CallOptions,
  ): Promise<v1.ExportEntitiesResponse> {
    return this.#call("exportEntities", request, options);
  }

  /** Adds exported entities under new ids. */
  importEntities(
    request: Input<v1.ImportEntitiesRequest>,
    options?: CallOptions,
  ): Promise<v1.ImportEntitiesResponse> {
    return this.#call("importEntities", request, options);
  }

  /** Adds, moves and removes viewers. */
  updateViewers(
    request: Input<v1.UpdateViewersRequest>,
    options?: CallOptions,
  ): Promise<v1.UpdateViewersResponse> {
    return this.#call("updateViewers", request, options);
  }

  /** Holds entities in a tier, or lets them go. */
  pinLod(request: Input<v1.PinLodRequest>, options?: CallOptions): Promise<v1.PinLodResponse> {
    return this.#call("pinLod", request, options);
  }

  /** Runs frames. */
  step(request: Input<v1.StepRequest> = {}, options?: CallOptions): Promise<v1.StepResponse> {
    return this.#call("step", request, options);
  }

  /** Lets a span of time pass at once, on any clock and paused or not. */
  fastForward(
    request: Input<v1.FastForwardRequest>,
    options?: CallOptions,
  ): Promise<v1.FastForwardResponse> {
    return this.#call("fastForward", request, options);
  }

  /** Stops all frames. */
  pause(request: Input<v1.PauseRequest> = {}, options?: CallOptions): Promise<v1.PauseResponse> {
    return this.#call("pause", request, options);
  }

  /** Ends a pause. */
  resume(request: Input<v1.ResumeRequest> = {}, options?: CallOptions): Promise<v1.ResumeResponse> {
    return this.#call("resume", request, options);
  }

  /** Switches between the manual and the real-time clock, or changes the time scale. */
  setClock(
    request: Input<v1.SetClockRequest>,
    options?: CallOptions,
  ): Promise<v1.SetClockResponse> {
    return this.#call("setClock", request, options);
  }

  /** Makes several changes as one: if any is refused, none is made. */
  apply(request: Input<v1.ApplyRequest>, options?: CallOptions): Promise<v1.ApplyResponse> {
    return this.#call("apply", request, options);
  }

  /** Makes many transactions in order, each of which stands or falls alone. */
  async applyEach(
    request: Input<v1.ApplyEachRequest>,
    options: CallOptions = {},
  ): Promise<v1.ApplyEachResponse> {
    const sent = this.#prepare(methods.applyEach.input, request);
    return this.#lanes.withIds((nextId) => this.#sendEach(sent, nextId, options));
  }

  /** Sets commands aside, to run just before the frame that makes a later tick. */
  schedule(
    request: Input<v1.ScheduleRequest>,
    options?: CallOptions,
  ): Promise<v1.ScheduleResponse> {
    return this.#call("schedule", request, options);
  }

  /** Reads one page of the scheduled commands that are waiting. */
  listScheduled(
    request: Input<v1.ListScheduledRequest> = {},
    options?: CallOptions,
  ): Promise<v1.ListScheduledResponse> {
    return this.#call("listScheduled", request, options);
  }

  /** Takes a world back to just after a tick's frame. */
  rewind(request: Input<v1.RewindRequest>, options?: CallOptions): Promise<v1.RewindResponse> {
    return this.#call("rewind", request, options);
  }

  /** Reads all there is to know about some entities. */
  getEntities(
    request: Input<v1.GetEntitiesRequest>,
    options?: CallOptions,
  ): Promise<v1.GetEntitiesResponse> {
    return this.#call("getEntities", request, options);
  }

  /** Reads one page of entities as columns, or summarizes all of them. */
  query(request: Input<v1.QueryRequest> = {}, options?: CallOptions): Promise<v1.QueryResponse> {
    return this.#call("query", request, options);
  }

  /** Gives what stepping would make of some entities, and changes nothing. */
  forecast(
    request: Input<v1.ForecastRequest>,
    options?: CallOptions,
  ): Promise<v1.ForecastResponse> {
    return this.#call("forecast", request, options);
  }

  /** Bins all entities into a map and histograms. */
  survey(request: Input<v1.SurveyRequest> = {}, options?: CallOptions): Promise<v1.SurveyResponse> {
    return this.#call("survey", request, options);
  }

  /** Reads one page of the events that the world keeps, newest first. */
  listEvents(
    request: Input<v1.ListEventsRequest> = {},
    options?: CallOptions,
  ): Promise<v1.ListEventsResponse> {
    return this.#call("listEvents", request, options);
  }

  /** Copies a world inside the server. */
  forkWorld(
    request: Input<v1.ForkWorldRequest>,
    options?: CallOptions,
  ): Promise<v1.ForkWorldResponse> {
    return this.#call("forkWorld", request, options);
  }

  /** Lists a cluster's nodes. */
  listNodes(
    request: Input<v1.ListNodesRequest> = {},
    options?: CallOptions,
  ): Promise<v1.ListNodesResponse> {
    return this.#call("listNodes", request, options);
  }

  /** Moves a world to another node. */
  migrateWorld(
    request: Input<v1.MigrateWorldRequest> = {},
    options?: CallOptions,
  ): Promise<v1.MigrateWorldResponse> {
    return this.#call("migrateWorld", request, options);
  }

  /** Gives every page of a query. */
  queryPages(
    request: Input<v1.QueryRequest> = {},
    options?: CallOptions,
  ): AsyncGenerator<v1.QueryResponse, void> {
    return this.#pages("query", request, options);
  }

  /** Gives every entity of a query, and fetches its pages as they are needed. */
  async *queryRows(
    request: Input<v1.QueryRequest> = {},
    options?: CallOptions,
  ): AsyncGenerator<Row, void> {
    for await (const page of this.queryPages(request, options)) yield* rowsOf(page);
  }

  /** Gives every page of `listEvents`. */
  listEventsPages(
    request: Input<v1.ListEventsRequest> = {},
    options?: CallOptions,
  ): AsyncGenerator<v1.ListEventsResponse, void> {
    return this.#pages("listEvents", request, options);
  }

  /** Streams what happens. After a lost connection it resumes, without a gap or a repeat. */
  async *watch(
    request: Input<v1.WatchRequest> = {},
    options: CallOptions = {},
  ): AsyncGenerator<v1.WatchResponse, void> {
    const sent = this.#prepare(methods.watch.input, request);
    const attempt: Attempt<AsyncIterable<v1.WatchResponse>> = (stub, call) =>
      stub.watch(sent, call);
    for await (const message of this.#connection.watch(attempt, progressInterval(sent), options)) {
      sent.start = { case: "cursor", value: message.cursor };
      yield message;
    }
  }

  /**
   * Streams what is near a viewer. After a lost connection it starts again, with a message that has
   * `reset`, so an `AreaMirror` that gets them all stays right.
   */
  async *watchArea(
    request: Input<v1.WatchAreaRequest>,
    options: CallOptions = {},
  ): AsyncGenerator<v1.WatchAreaResponse, void> {
    const sent = this.#prepare(methods.watchArea.input, request);
    const interval = progressInterval(sent) + toMilliseconds(sent.interval);
    yield* this.#connection.watch((stub, call) => stub.watchArea(sent, call), interval, options);
  }

  /** The same for all viewers whose names start with `viewerPrefix`, as they come and go. */
  async *watchAreas(
    request: Input<v1.WatchAreasRequest>,
    options: CallOptions = {},
  ): AsyncGenerator<v1.WatchAreasResponse, void> {
    const sent = this.#prepare(methods.watchAreas.input, request);
    const interval = progressInterval(sent) + toMilliseconds(sent.interval);
    yield* this.#connection.watch((stub, call) => stub.watchAreas(sent, call), interval, options);
  }

  /** Streams the bytes of a snapshot file. Once they have begun, a lost connection ends it. */
  async *snapshot(
    request: Input<v1.SnapshotRequest> = {},
    options: CallOptions = {},
  ): AsyncGenerator<Uint8Array, void> {
    const sent = this.#prepare(methods.snapshot.input, request);
    const messages = this.#connection.download((stub, call) => stub.snapshot(sent, call), options);
    for await (const { piece } of messages) if (piece) yield piece.data;
  }

  /** Streams the pieces of a recording. Once they have begun, a lost connection ends it. */
  async *record(
    request: Input<v1.RecordRequest> = {},
    options: CallOptions = {},
  ): AsyncGenerator<v1.FilePiece, void> {
    const sent = this.#prepare(methods.record.input, request);
    const messages = this.#connection.download((stub, call) => stub.record(sent, call), options);
    for await (const { piece } of messages) if (piece) yield piece;
  }

  /** Makes a new world from the snapshot in `file`, which takes the place of the request's `data`. */
  async restore(
    request: Input<v1.RestoreRequest>,
    file: Blob | Uint8Array,
    options: CallOptions = {},
  ): Promise<v1.RestoreResponse> {
    const sent = this.#prepare(methods.restore.input, request);
    return this.#withId(sent, () => this.#connection.upload(restoreAttempt(sent, file), options));
  }

  /**
   * Ends the connections, and all calls with the kind `canceled`. A process need not call this
   * in order to exit: a client without calls does not keep it alive.
   */
  close(): void {
    this.#connection.close();
  }

  #prepare<Schema extends DescMessage>(schema: Schema, input: unknown): MessageShape<Schema> {
    const request = toRequest(schema, input);
    const common = request as { world?: string };
    if (common.world === "") common.world = this.#world;
    return request;
  }

  async #call<Name extends UnaryName>(
    name: Name,
    input: unknown,
    options?: CallOptions,
  ): Promise<Reply<Name>> {
    const request = this.#prepare(methods[name].input, input);
    const sendAlone = () => this.#withId(request, () => this.#send(name, request, options));
    return options === undefined ? this.#gatherer.call(name, request, sendAlone) : sendAlone();
  }

  // The server keeps the reply to each id, which is of no use to a client that never retries.
  #withId<Result>(request: object, send: () => Promise<Result>): Promise<Result> {
    const change = request as { requestId?: string };
    if (change.requestId !== "" || this.#connection.retryFor === 0) return send();
    return this.#lanes.withIds((nextId) => {
      change.requestId = nextId();
      return send();
    });
  }

  async #send<Name extends UnaryName>(
    name: Name,
    request: object,
    options: CallOptions = {},
  ): Promise<Reply<Name>> {
    // The compiler cannot tell that one name picks both the request's type and the method.
    return this.#connection.call(
      (stub, call) => stub[name](request as never, call) as Promise<Reply<Name>>,
      options,
    );
  }

  // Gives the transactions their ids, and fetches the results that did not fit in the reply.
  async #sendEach(
    request: v1.ApplyEachRequest,
    nextId: () => string,
    options?: CallOptions,
  ): Promise<v1.ApplyEachResponse> {
    const { world, transactions } = request;
    for (const transaction of transactions) transaction.requestId ||= nextId();
    const reply = await this.#send("applyEach", request, options);
    for (const [index, result] of reply.results.entries()) {
      if (!result.omitted || result.code !== 0) continue;
      const repeat = this.#send("apply", { ...transactions[index], world }, options);
      const whole = await repeat.catch(keepRefusal);
      if (whole instanceof TickwellError) continue;
      Object.assign(result, { results: whole.results, omitted: false });
    }
    return reply;
  }

  // If they are refused only for being together, as by a limit on a request's size, each goes alone.
  #sendGathered(
    world: string,
    transactions: v1.ApplyRequest[],
  ): Promise<(v1.ApplyResponse | TickwellError)[]> {
    const request = create(methods.applyEach.input, { world, transactions });
    return this.#lanes.withIds(async (nextId) => {
      const reply = await this.#sendEach(request, nextId).catch(keepRefusal);
      if (!(reply instanceof TickwellError)) return reply.results.map(outcomeOf);
      if (reply.kind !== "resource_exhausted" && reply.kind !== "unimplemented") throw reply;
      return Promise.all(
        request.transactions.map((one) => this.#send("apply", one).catch(keepRefusal)),
      );
    });
  }

  async *#pages<Name extends "query" | "listEvents">(
    name: Name,
    input: unknown,
    options?: CallOptions,
  ): AsyncGenerator<Reply<Name>, void> {
    const request: { pageToken: string } = this.#prepare(methods[name].input, input);
    do {
      const page = await this.#call(name, request, options);
      request.pageToken = page.nextPageToken;
      yield page;
    } while (request.pageToken);
  }
}

// The longest that the server leaves a stream silent.
function progressInterval(request: { progressInterval?: Duration | undefined }): number {
  return toMilliseconds(request.progressInterval) || 5_000;
}

function keepRefusal(error: unknown): TickwellError {
  if (error instanceof TickwellError) return error;
  throw error;
}
