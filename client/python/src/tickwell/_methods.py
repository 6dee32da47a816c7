"""Declares a method once, to block on `Client` and be awaited on `AsyncClient`.

A method's parameters are those of the function or message class that builds its
request. The overloads of `__get__` tell a type checker what it returns on each client.
"""

from __future__ import annotations

import functools
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator, Iterable
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar, overload

from google.protobuf.message import Message

from tickwell._table import Table
from tickwell.v1.apply_pb2 import ListScheduledRequest
from tickwell.v1.reads_pb2 import QueryRequest
from tickwell.v1.watch_pb2 import ListEventsRequest

if TYPE_CHECKING:
    from tickwell._async_client import AsyncClient
    from tickwell._client import Client

P = ParamSpec("P")
R = TypeVar("R")

Paged = QueryRequest | ListEventsRequest | ListScheduledRequest

Unpack = Callable[[Any], Iterable[R]]
"""Gives the items that one message or page holds."""


class _Method(Generic[P, R]):
    def __init__(
        self, build: Callable[P, Message], run: Callable[[Any, Any], object]
    ) -> None:
        self._build = build
        self._run = run

    def _bind(self, client: object) -> Callable[..., Any]:
        @functools.wraps(self._build, updated=())
        def method(*args: P.args, **kwargs: P.kwargs) -> object:
            return self._run(client, self._build(*args, **kwargs))

        return method


class Single(_Method[P, R]):
    """A method with one result."""

    @overload
    def __get__(self, client: Client, owner: type) -> Callable[P, R]: ...
    @overload
    def __get__(
        self, client: AsyncClient, owner: type
    ) -> Callable[P, Coroutine[Any, Any, R]]: ...
    def __get__(self, client: object, owner: type) -> Callable[..., Any]:
        return self._bind(client)


class Iterated(_Method[P, R]):
    """A method whose results come one after another."""

    @overload
    def __get__(
        self, client: Client, owner: type
    ) -> Callable[P, Generator[R, None, None]]: ...
    @overload
    def __get__(
        self, client: AsyncClient, owner: type
    ) -> Callable[P, AsyncGenerator[R, None]]: ...
    def __get__(self, client: object, owner: type) -> Callable[..., Any]:
        return self._bind(client)


def unary(build: Callable[P, Message], reply: type[R]) -> Single[P, R]:
    """`reply` is only there for the type checker."""
    return Single(build, lambda client, request: client.call(request))


def joined(build: Callable[P, QueryRequest]) -> Single[P, Table]:
    return Single(build, lambda client, request: client._join_pages(request))


def paged(build: Callable[P, Message], unpack: Unpack[R]) -> Iterated[P, R]:
    return Iterated(build, lambda client, request: client._pages(request, unpack))


def streamed(build: Callable[P, Message], unpack: Unpack[R]) -> Iterated[P, R]:
    return Iterated(build, lambda client, request: client._stream(request, unpack))
