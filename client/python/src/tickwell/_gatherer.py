"""Gathers the small changes that are made at the same time into calls of ApplyEach.

A world has a few turns, each good for one call at a time. A change that finds none free
waits, and all who wait share the next call. The clients do the sending.
"""

import contextlib
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, cast

from google.protobuf.message import Message

from tickwell._errors import AlreadyExistsError, Error, InternalError, error_for_number
from tickwell.v1.apply_pb2 import (
    ApplyEachRequest,
    ApplyEachResponse,
    ApplyRequest,
    ApplyResponse,
    Command,
    TransactionResult,
)

# The server works on one call while the other is synced or answered.
_TURNS = 2
_MAX_BYTES_OF_CHANGE = 4 << 10
_MAX_BYTES = 256 << 10
_MAX_CHANGES = 1000

# The others take long, have large replies, or must not wait in line.
_GATHERED = ("spawn", "despawn", "modify", "move", "walk", "update_viewers", "pin_lod")
_FIELDS = {
    Command.DESCRIPTOR.fields_by_name[name].message_type: name for name in _GATHERED
}


def can_be_gathered(request: Any) -> bool:  # noqa: ANN401
    if isinstance(request, ApplyRequest):
        is_small = all(c.WhichOneof("command") in _GATHERED for c in request.commands)
    else:
        is_instance = not isinstance(request, type)
        is_command = is_instance and getattr(request, "DESCRIPTOR", None) in _FIELDS
        is_small = is_command and not request.request_id
    return is_small and request.ByteSize() <= _MAX_BYTES_OF_CHANGE


class Waiter:
    """One change, as a transaction. Its `reply` has the type of the change's own."""

    def __init__(self, world: str, request: Message) -> None:
        self.reply: Future[Message] = Future()
        self._field = _FIELDS.get(request.DESCRIPTOR)
        self.transaction = ApplyRequest()
        if self._field:
            command = getattr(self.transaction.commands.add(), self._field)
            command.CopyFrom(request)
        else:
            self.transaction.CopyFrom(cast(ApplyRequest, request))
        self.transaction.world = world

    def accept(self, applied: ApplyResponse | TransactionResult) -> None:
        if self._field:
            reply = getattr(applied.results[0], self._field)
        else:
            reply = ApplyResponse(results=applied.results)
        reply.header.CopyFrom(applied.header)
        self.reply.set_result(reply)

    def refuse(self, error: Error) -> None:
        prefix = "commands[0]: " if self._field else ""
        self.reply.set_exception(type(error)(str(error).removeprefix(prefix)))

    def take(self, result: TransactionResult) -> None:
        if result.code:
            self.refuse(error_for_number(result.code, result.message))
        elif result.omitted:
            lost = "the change was made, but its reply was lost"
            self.refuse(AlreadyExistsError(f"{lost}; read the world for its outcome"))
        else:
            self.accept(result)


@contextlib.contextmanager
def refusing(waiters: list[Waiter]) -> Iterator[None]:
    """Hands a failure to the waiters, in place of raising it."""
    try:
        yield
    except Exception as error:  # noqa: BLE001
        failure = error if isinstance(error, Error) else InternalError(repr(error))
        for waiter in waiters:
            if not waiter.reply.done():
                waiter.refuse(failure)


def request_of(batch: list[Waiter], ids: Iterator[str]) -> ApplyEachRequest:
    """Gives the transactions their ids, which they keep if they are then sent alone."""
    for waiter in batch:
        waiter.transaction.request_id = waiter.transaction.request_id or next(ids)
    transactions = [waiter.transaction for waiter in batch]
    return ApplyEachRequest(world=transactions[0].world, transactions=transactions)


def omitted_results(
    request: Message, reply: Message
) -> Iterator[tuple[ApplyRequest, TransactionResult]]:
    """The accepted transactions whose results did not fit in a reply of ApplyEach."""
    if isinstance(request, ApplyEachRequest) and isinstance(reply, ApplyEachResponse):
        for transaction, result in zip(
            request.transactions, reply.results, strict=True
        ):
            if result.omitted and not result.code:
                transaction.world = request.world
                yield transaction, result


def fill_in(result: TransactionResult, repeated: ApplyResponse) -> None:
    result.omitted = False
    result.results.extend(repeated.results)


@dataclass
class _Queue:
    turns_taken: int = 0
    waiters: deque[Waiter] = field(default_factory=deque)


class Gatherer:
    """Threads may share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._queues: dict[str, _Queue] = {}

    def join(self, world: str, request: Message) -> Future[Message] | None:
        """None gives the caller a turn: it sends its change, and then `next_batch`."""
        with self._lock:
            queue = self._queues.setdefault(world, _Queue())
            if queue.turns_taken < _TURNS:
                queue.turns_taken += 1
                return None
            queue.waiters.append(Waiter(world, request))
            return queue.waiters[-1].reply

    def next_batch(self, world: str) -> list[Waiter]:
        """Those to send in the caller's turn. If there are none, that has ended."""
        with self._lock:
            queue = self._queues[world]
            batch: list[Waiter] = []
            size = 0
            while queue.waiters and len(batch) < _MAX_CHANGES and size < _MAX_BYTES:
                waiter = queue.waiters.popleft()
                if waiter.reply.set_running_or_notify_cancel():
                    batch.append(waiter)
                    size += waiter.transaction.ByteSize()
            if not batch:
                queue.turns_taken -= 1
            if not queue.turns_taken:
                del self._queues[world]
            return batch
