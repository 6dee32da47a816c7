"""The blocking client."""

import contextlib
import time
from collections.abc import Iterator
from threading import Thread
from typing import Any, Self, cast

import grpc
from google.protobuf.message import Message

from tickwell._base_client import BaseClient
from tickwell._errors import Error, ResourceExhaustedError, UnimplementedError
from tickwell._gatherer import (
    Waiter,
    can_be_gathered,
    fill_in,
    omitted_results,
    refusing,
    request_of,
)
from tickwell._methods import Paged, R, Unpack
from tickwell._retry import PAUSE_SECONDS, RetriedCall
from tickwell._table import Table
from tickwell.v1.reads_pb2 import QueryRequest


class Client(BaseClient):
    """Calls a Tickwell server and waits for its replies. Threads may share one."""

    _API = grpc

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the calls and streams of all threads with `tickwell.CancelledError`."""
        for channel in self._connection.detach():
            channel.close()

    def call(self, request: Message) -> Any:  # noqa: ANN401
        """Sends a generated request of any call with one reply, and returns that."""
        if not can_be_gathered(request):
            return self._call_alone(request)
        node, settings = self._connection.nodes()[0], self._connection.settings
        world = cast(Any, request).world or settings.world
        if reply := self._gatherer.join(world, request):
            try:
                return reply.result(settings.timeout)
            except TimeoutError:
                raise self._connection.timed_out(node) from None
            finally:
                reply.cancel()
        try:
            return self._call_alone(request)
        finally:
            if batch := self._gatherer.next_batch(world):
                arguments = (world, batch)
                Thread(target=self._send_batches, args=arguments, daemon=True).start()

    def _send_batches(self, world: str, batch: list[Waiter]) -> None:
        while batch:
            with refusing(batch), self._lanes.batch() as ids:
                self._send_batch(batch, ids)
            batch = self._gatherer.next_batch(world)

    def _send_batch(self, batch: list[Waiter], ids: Iterator[str]) -> None:
        try:
            reply = self._call_alone(request_of(batch, ids))
        except (ResourceExhaustedError, UnimplementedError):
            # They may have been refused only for being together.
            for waiter in batch:
                with refusing([waiter]):
                    waiter.accept(self._call_alone(waiter.transaction))
        else:
            for waiter, result in zip(batch, reply.results, strict=True):
                waiter.take(result)

    def _call_alone(self, request: Message) -> Any:  # noqa: ANN401
        call = self._begin(request, streams=False)
        with self._lanes.batch() as ids:
            call.identify(ids)
            reply = self._persist(call)
            for transaction, result in omitted_results(call.request, reply):
                with contextlib.suppress(Error):
                    fill_in(result, self._call_alone(transaction))
            return reply

    def _persist(self, call: RetriedCall) -> Any:  # noqa: ANN401
        while True:
            with call.attempt():
                return call.send()
            self._pause()

    def _stream(self, request: Message, unpack: Unpack[R]) -> Iterator[R]:
        call = self._begin(request, streams=True)
        while True:
            with call.attempt(), call.stream() as messages:
                for message in messages:
                    call.received(message)
                    yield from unpack(message)
                return
            self._pause()

    def _pages(self, request: Paged, unpack: Unpack[R]) -> Iterator[R]:
        while True:
            page = self.call(request)
            yield from unpack(page)
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def _join_pages(self, request: QueryRequest) -> Table:
        return Table(list(self._pages(request, lambda page: [page])))

    def _begin(self, request: Message, streams: bool) -> RetriedCall:
        call = RetriedCall(self._connection, request, streams)
        for node, is_last in self._connection.unprobed():
            with self._connection.probing(node, is_last):
                self._connection.probe(node)
        return call

    def _pause(self) -> None:
        time.sleep(PAUSE_SECONDS)
        # A blocking channel works on a new connection only while some call waits for
        # it. With sleep alone, it would find a restarted server seconds late.
        self._connection.wait_until_connected(4 * PAUSE_SECONDS)
