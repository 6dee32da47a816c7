"""The client for asyncio."""

import asyncio
import contextlib
import functools
from collections.abc import AsyncIterator, Iterator
from typing import Any, Self, cast

import grpc.aio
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


class AsyncClient(BaseClient):
    """As `Client`, with `await` and `async for`. Tasks of one loop may share one."""

    _API = grpc.aio

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Ends the calls and streams of all tasks with `tickwell.CancelledError`."""
        for channel in self._connection.detach():
            # A channel that is closed lets some of its calls go on.
            for rpc in self._open_rpcs:
                rpc.cancel()
            await channel.close()

    async def call(self, request: Message) -> Any:  # noqa: ANN401
        """Sends a generated request of any call with one reply, and returns that."""
        if not can_be_gathered(request):
            return await self._call_alone(request)
        node, settings = self._connection.nodes()[0], self._connection.settings
        world = cast(Any, request).world or settings.world
        if reply := self._gatherer.join(world, request):
            try:
                async with asyncio.timeout(settings.timeout):
                    return await asyncio.wrap_future(reply)
            except TimeoutError:
                raise self._connection.timed_out(node) from None
        try:
            return await self._call_alone(request)
        finally:
            if batch := self._gatherer.next_batch(world):
                # The loop alone would not keep the task alive.
                sender = asyncio.create_task(self._send_batches(world, batch))
                self._senders.add(sender)
                sender.add_done_callback(self._senders.discard)

    async def _send_batches(self, world: str, batch: list[Waiter]) -> None:
        while batch:
            with refusing(batch), self._lanes.batch() as ids:
                await self._send_batch(batch, ids)
            batch = self._gatherer.next_batch(world)

    async def _send_batch(self, batch: list[Waiter], ids: Iterator[str]) -> None:
        try:
            reply = await self._call_alone(request_of(batch, ids))
        except (ResourceExhaustedError, UnimplementedError):
            # They may have been refused only for being together.
            for waiter in batch:
                with refusing([waiter]):
                    waiter.accept(await self._call_alone(waiter.transaction))
        else:
            for waiter, result in zip(batch, reply.results, strict=True):
                waiter.take(result)

    async def _call_alone(self, request: Message) -> Any:  # noqa: ANN401
        call = await self._begin(request, streams=False)
        with self._lanes.batch() as ids:
            call.identify(ids)
            reply = await self._persist(call)
            for transaction, result in omitted_results(call.request, reply):
                with contextlib.suppress(Error):
                    fill_in(result, await self._call_alone(transaction))
            return reply

    async def _persist(self, call: RetriedCall) -> Any:  # noqa: ANN401
        while True:
            with call.attempt(), self._closable(call.send()) as rpc:
                return await rpc
            await asyncio.sleep(PAUSE_SECONDS)

    async def _stream(self, request: Message, unpack: Unpack[R]) -> AsyncIterator[R]:
        call = await self._begin(request, streams=True)
        while True:
            with call.attempt(), call.stream() as rpc, self._closable(rpc):
                while (message := await rpc.read()) is not grpc.aio.EOF:
                    call.received(message)
                    for item in unpack(message):
                        yield item
                return
            await asyncio.sleep(PAUSE_SECONDS)

    async def _pages(self, request: Paged, unpack: Unpack[R]) -> AsyncIterator[R]:
        while True:
            page = await self.call(request)
            for item in unpack(page):
                yield item
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def _join_pages(self, request: QueryRequest) -> Table:
        return Table([page async for page in self._pages(request, lambda page: [page])])

    async def _begin(self, request: Message, streams: bool) -> RetriedCall:
        call = RetriedCall(self._connection, request, streams)
        connection = self._connection
        for node, is_last in connection.unprobed():
            with (
                connection.probing(node, is_last),
                self._closable(connection.probe(node)) as rpc,
            ):
                await rpc
        return call

    @functools.cached_property
    def _open_rpcs(self) -> set[grpc.aio.Call]:
        return set()

    @functools.cached_property
    def _senders(self) -> set[asyncio.Task[None]]:
        return set()

    @contextlib.contextmanager
    def _closable(self, rpc: grpc.aio.Call) -> Iterator[grpc.aio.Call]:
        """Lets `close` end the call, without making its task look cancelled."""
        self._open_rpcs.add(rpc)
        try:
            yield rpc
        except asyncio.CancelledError:
            task = asyncio.current_task()
            if task and not task.cancelling():
                self._connection.check_open()
            raise
        finally:
            self._open_rpcs.discard(rpc)
