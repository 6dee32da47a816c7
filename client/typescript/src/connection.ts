// Runs calls to their end: attempts, deadlines and cancelling. It knows no call by name.
import { Code, ConnectError, type CallOptions as StubOptions } from "@connectrpc/connect";
import { childController } from "./abort.js";
import { TickwellError } from "./errors.js";
import { type CallOptions, type ClientOptions, checkCallOptions } from "./options.js";
import { Retry } from "./retry.js";
import { type Server, Servers } from "./servers.js";

/** Makes a call once. */
export type Attempt<Result> = (stub: Server["stub"], options: StubOptions) => Result;

interface Call {
  signal: AbortSignal;
  retry: Retry;
  end(): void;
}

// `setTimeout` fires at once for more.
const LONGEST_TIMER = 2 ** 31 - 1;

export class Connection {
  readonly retryFor: number;
  readonly timeout: number;
  readonly #headers: Record<string, string>;
  readonly #servers: Servers;
  readonly #calls = new Set<AbortController>();
  #isClosed = false;

  constructor(options: ClientOptions) {
    this.retryFor = options.retryFor ?? 10_000;
    this.timeout = options.timeout ?? 60_000;
    this.#headers = options.token ? { authorization: `Bearer ${options.token}` } : {};
    this.#servers = new Servers(options);
  }

  /** For a call with one reply, which must be safe to repeat. */
  call<Reply>(attempt: Attempt<Promise<Reply>>, options: CallOptions): Promise<Reply> {
    return this.#persist(attempt, this.#begin(options, options?.timeout ?? this.timeout));
  }

  /** The same for a call that takes as long as its file is large. */
  upload<Reply>(attempt: Attempt<Promise<Reply>>, options: CallOptions): Promise<Reply> {
    return this.#persist(attempt, this.#begin(options, options?.timeout ?? Infinity));
  }

  /** For a stream that can be taken up again, and has a message at least every `interval`. */
  async *watch<Message>(
    attempt: Attempt<AsyncIterable<Message>>,
    interval: number,
    options: CallOptions,
  ): AsyncGenerator<Message, void> {
    const call = this.#begin(options, Infinity);
    yield* this.#follow(attempt, call, interval + (options.timeout ?? this.timeout));
  }

  /** For a stream that a second attempt would start over, so is retried only until it has begun. */
  async *download<Message>(
    attempt: Attempt<AsyncIterable<Message>>,
    options: CallOptions,
  ): AsyncGenerator<Message, void> {
    const call = this.#begin(options, options?.timeout ?? Infinity);
    for await (const message of this.#follow(attempt, call, Infinity)) {
      call.retry.forbid();
      yield message;
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const call of this.#calls) call.abort(closed());
    this.#servers.close();
  }

  #begin(options: CallOptions, timeout: number): Call {
    checkCallOptions(options);
    options.signal?.throwIfAborted();
    if (this.#isClosed) throw closed();
    const controller = childController(options.signal);
    const { signal } = controller;
    this.#calls.add(controller);
    signal.addEventListener("abort", () => this.#calls.delete(controller));
    const retry = new Retry(this.#servers, { signal, timeout, retryFor: this.retryFor });
    return { signal, retry, end: () => controller.abort() };
  }

  async #persist<Reply>(attempt: Attempt<Promise<Reply>>, call: Call): Promise<Reply> {
    try {
      while (true) {
        const server = this.#servers.current;
        try {
          const reply = await attempt(server.stub, this.#stubOptions(call, call.signal));
          call.retry.noteProgress();
          return reply;
        } catch (error) {
          await call.retry.recover(error, server);
        }
      }
    } finally {
      call.end();
    }
  }

  async *#follow<Message>(
    attempt: Attempt<AsyncIterable<Message>>,
    call: Call,
    silence: number,
  ): AsyncGenerator<Message, void> {
    try {
      while (true) {
        const server = this.#servers.current;
        const open = (signal: AbortSignal) => attempt(server.stub, this.#stubOptions(call, signal));
        try {
          return yield* read(open, call, silence);
        } catch (error) {
          await call.retry.recover(error, server);
        }
      }
    } finally {
      call.end();
    }
  }

  #stubOptions(call: Call, signal: AbortSignal): StubOptions {
    return { signal, headers: this.#headers, timeoutMs: call.retry.timeoutMs };
  }
}

// Reads one attempt's stream. Only the time spent waiting for the server counts as silence, and not
// that which the caller takes over a message.
async function* read<Message>(
  open: (signal: AbortSignal) => AsyncIterable<Message>,
  call: Call,
  silence: number,
): AsyncGenerator<Message, void> {
  const stream = childController(call.signal);
  const giveUp = () => stream.abort(new ConnectError(`silent for ${silence} ms`, Code.Unavailable));
  const startTimer = () => (silence <= LONGEST_TIMER ? setTimeout(giveUp, silence) : undefined);
  let timer = startTimer();
  try {
    for await (const message of open(stream.signal)) {
      clearTimeout(timer);
      call.retry.noteProgress();
      yield message;
      call.signal.throwIfAborted();
      timer = startTimer();
    }
  } finally {
    clearTimeout(timer);
    // Leaving the loop does not end a transport's stream.
    stream.abort();
  }
}

function closed(): TickwellError {
  return new TickwellError("canceled", "the client is closed");
}
