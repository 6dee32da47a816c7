// Gathers the small changes that are made at the same time into calls of ApplyEach. A world has a
// few turns, each good for one call at a time. A change that finds none free waits, and all who wait
// share the next call.
import { create, toBinary } from "@bufbuild/protobuf";
import { ConnectError } from "@connectrpc/connect";
import { TickwellError } from "./errors.js";
import { refusal } from "./failures.js";
import {
  type ApplyRequest,
  ApplyRequestSchema,
  type ApplyResponse,
  ApplyResponseSchema,
  type TransactionResult,
} from "./generated/tickwell/v1/apply_pb.js";

// The server works on one call while the other is synced or answered.
const TURNS = 2;
const MAX_BYTES_OF_CHANGE = 4 << 10;
const MAX_BYTES = 256 << 10;
const MAX_CHANGES = 1000;

// The others take long, have large replies, or must not wait in line.
const GATHERED = ["spawn", "despawn", "modify", "move", "walk", "updateViewers", "pinLod"];

/** Gives each transaction's reply, or its refusal. */
export type SendBatch = (
  world: string,
  transactions: ApplyRequest[],
) => Promise<(ApplyResponse | TickwellError)[]>;

interface Waiter {
  transaction: ApplyRequest;
  bytes: number;
  resolve(reply: ApplyResponse): void;
  reject(error: unknown): void;
}

interface Queue {
  turnsTaken: number;
  waiters: Set<Waiter>;
}

export class Gatherer {
  readonly #queues = new Map<string, Queue>();
  readonly #send: SendBatch;
  readonly #timeout: number;

  constructor(send: SendBatch, timeout: number) {
    this.#send = send;
    this.#timeout = timeout;
  }

  /** Makes the call with this name: along with others if it can be, or else by `sendAlone`. */
  async call<Reply>(
    name: string,
    request: object,
    sendAlone: () => Promise<Reply>,
  ): Promise<Reply> {
    const transaction = asTransaction(name, request);
    if (!transaction) return sendAlone();
    const { world } = transaction;
    const queue = this.#queues.get(world) ?? { turnsTaken: 0, waiters: new Set() };
    this.#queues.set(world, queue);
    if (queue.turnsTaken < TURNS) {
      ++queue.turnsTaken;
      return sendAlone().finally(() => void this.#useUpTurn(world, queue));
    }
    const bytes = toBinary(ApplyRequestSchema, transaction).length;
    if (bytes > MAX_BYTES_OF_CHANGE) return sendAlone();
    const reply = this.#wait(queue, transaction, bytes);
    return (name === "apply" ? reply : reply.then(loneResult, loneRefusal)) as Promise<Reply>;
  }

  #wait(queue: Queue, transaction: ApplyRequest, bytes: number): Promise<ApplyResponse> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    return new Promise<ApplyResponse>((resolve, reject) => {
      const waiter = { transaction, bytes, resolve, reject };
      queue.waiters.add(waiter);
      const giveUp = () => {
        queue.waiters.delete(waiter);
        const late = `no reply came within ${this.#timeout} ms, and the call may still be carried out`;
        reject(new TickwellError("deadline_exceeded", `${late}; allow a longer timeout`));
      };
      if (this.#timeout < Infinity) timer = setTimeout(giveUp, this.#timeout);
    }).finally(() => clearTimeout(timer));
  }

  async #useUpTurn(world: string, queue: Queue): Promise<void> {
    while (queue.waiters.size > 0) {
      const batch = takeBatch(queue.waiters);
      const transactions = batch.map((waiter) => waiter.transaction);
      const outcomes = await this.#send(world, transactions).catch((error: Error) =>
        batch.map(() => error),
      );
      for (const [index, outcome] of outcomes.entries()) {
        if (outcome instanceof Error) batch[index]?.reject(outcome);
        else batch[index]?.resolve(outcome);
      }
    }
    if (--queue.turnsTaken === 0) this.#queues.delete(world);
  }
}

/** What a call of `apply` would have given or thrown. */
export function outcomeOf(result: TransactionResult): ApplyResponse | TickwellError {
  const { code, message, header, results, omitted } = result;
  if (code !== 0) return refusal(new ConnectError(message, code));
  if (!omitted) return create(ApplyResponseSchema, { header, results });
  const lost = "the change was made, but its reply was lost; read the world for its outcome";
  return new TickwellError("already_exists", lost);
}

function asTransaction(name: string, request: object): ApplyRequest | undefined {
  if (name === "apply") {
    const batch = request as ApplyRequest;
    const kinds = batch.commands.map(({ command }) => command.case ?? "");
    return kinds.every((kind) => GATHERED.includes(kind)) ? batch : undefined;
  }
  const { world, requestId } = request as ApplyRequest;
  if (!GATHERED.includes(name) || requestId !== "") return undefined;
  const command = { case: name, value: request } as never;
  return create(ApplyRequestSchema, { world, commands: [{ command }] });
}

function takeBatch(waiters: Set<Waiter>): Waiter[] {
  const batch: Waiter[] = [];
  let bytes = 0;
  for (const waiter of waiters) {
    if (batch.length === MAX_CHANGES || bytes >= MAX_BYTES) break;
    waiters.delete(waiter);
    batch.push(waiter);
    bytes += waiter.bytes;
  }
  return batch;
}

function loneResult({ header, results }: ApplyResponse): object {
  return { ...results[0]?.result.value, header };
}

function loneRefusal(error: unknown): never {
  if (!(error instanceof TickwellError)) throw error;
  const message = error.message.replace(/^commands\[0\]: /, "");
  throw new TickwellError(error.kind, message, { cause: error.cause });
}
