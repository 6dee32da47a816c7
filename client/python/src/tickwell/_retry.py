"""When a call is sent again, and with what. The clients do the waiting."""

import contextlib
import copy
import re
import time
from collections.abc import Iterator
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message

from tickwell._connection import Connection
from tickwell._errors import (
    Error,
    InvalidArgumentError,
    ResourceExhaustedError,
    UnavailableError,
    error_for,
)
from tickwell.v1 import service_pb2
from tickwell.v1.copies_pb2 import RecordRequest, RestoreRequest, SnapshotRequest
from tickwell.v1.watch_pb2 import WatchResponse

PAUSE_SECONDS = 0.05

_SERVICE = service_pb2.DESCRIPTOR.services_by_name["TickwellService"]
_METHODS = {method.input_type.full_name: method for method in _SERVICE.methods}
_UPLOAD_PIECE_BYTES = 1 << 20

# gRPC has codes of its own for the first three, and the others are worth a retry.
_NO_HTTP_REFUSALS = (401, 403, 404, 408, 429, 499)
_HTTP_TOO_LARGE = (413, 431)


class RetriedCall:
    """One call, over all its attempts."""

    def __init__(self, connection: Connection, request: Message, streams: bool) -> None:
        self._connection = connection
        self._settings = connection.settings
        self._name = method_of(request, streams).name
        # The caller's request must not keep the id: sent again, it is a new change.
        self.request: Any = copy.deepcopy(request)
        self._default_to_own_world()
        is_timed = not streams and not isinstance(request, RestoreRequest)
        self._deadline = time.monotonic() + self._settings.timeout if is_timed else None
        self._give_up_at: float | None = None
        self._has_begun = False
        self._node = connection.nodes()[0]

    def identify(self, ids: Iterator[str]) -> None:
        """Gives a change its request id, or each of its transactions one."""
        if getattr(self.request, "request_id", None) == "" and self._settings.retry_for:
            self.request.request_id = next(ids)
        for transaction in getattr(self.request, "transactions", ()):
            transaction.request_id = transaction.request_id or next(ids)

    def send(self) -> grpc.Call:
        """Starts an attempt, and returns whatever gRPC's stub does."""
        self._node = self._connection.nodes()[0]
        request, token = self.request, self._settings.token
        return getattr(self._node.stub, self._name)(
            _pieces(request) if isinstance(request, RestoreRequest) else request,
            timeout=self._deadline and self._deadline - time.monotonic(),
            metadata=[("authorization", f"Bearer {token}")] if token else None,
        )

    @contextlib.contextmanager
    def stream(self) -> Iterator[grpc.Call]:
        """As `send`, and ends the stream when its reader leaves."""
        messages = self.send()
        try:
            yield messages
        finally:
            messages.cancel()

    def received(self, message: Message) -> None:
        """Notes a message of a stream, so that the next attempt goes on after it."""
        self._give_up_at = None
        self._has_begun = True
        if isinstance(message, WatchResponse):
            self.request.cursor = message.cursor

    @contextlib.contextmanager
    def attempt(self) -> Iterator[None]:
        """Swallows a failure that is worth another try, and translates any other."""
        try:
            yield
        except grpc.RpcError as error:
            self._connection.check_open()
            if refusal := _refusal_by_proxy(error, self._node.address):
                raise refusal from None
            # A node that only hangs is left too, for the sake of the next call.
            if _is_out_of_reach(error) or _is_late(error):
                self._connection.leave(self._node)
            if not (_is_out_of_reach(error) and self._may_retry()):
                raise self._translate(error) from None

    def _default_to_own_world(self) -> None:
        if getattr(self.request, "world", None) == "":
            self.request.world = self._settings.world

    def _may_retry(self) -> bool:
        # A second attempt would start the file again, in the middle of the first.
        is_download = isinstance(self.request, SnapshotRequest | RecordRequest)
        if is_download and self._has_begun:
            return False
        now = time.monotonic()
        if self._give_up_at is None:
            self._give_up_at = now + self._settings.retry_for
        return now < self._give_up_at

    def _translate(self, error: grpc.RpcError) -> Error:
        if _is_out_of_reach(error):
            server = f"the server at {self._node.address}"
            return UnavailableError(f"{server} is unavailable: {error.details()}")
        if _is_late(error):
            return self._connection.timed_out(self._node)
        return error_for(error.code().name, error.details())


def method_of(request: object, streams: bool) -> MethodDescriptor:
    method = isinstance(request, Message) and _METHODS.get(request.DESCRIPTOR.full_name)
    if not method:
        raise TypeError(f"expected a request of the service, not {type(request)}")
    if method.server_streaming != streams:
        raise TypeError(f"{method.name} is a stream; use the client's method for it")
    return method


def _refusal_by_proxy(error: grpc.RpcError, address: str) -> Error | None:
    """A proxy refuses with a bare HTTP status, which gRPC gives only in its message."""
    found = re.match(r"Received http2 header with status: ([34]\d\d)", error.details())
    if not found or (status := int(found[1])) in _NO_HTTP_REFUSALS:
        return None
    refused = f"a proxy at {address} refused the call with HTTP {status}"
    if status in _HTTP_TOO_LARGE:
        return ResourceExhaustedError(f"{refused}; send less, or raise its size limit")
    return InvalidArgumentError(f"{refused}; check the address and the proxy's routes")


def _is_late(error: grpc.RpcError) -> bool:
    return bool(error.code() == grpc.StatusCode.DEADLINE_EXCEEDED)


def _is_out_of_reach(error: grpc.RpcError) -> bool:
    """Whether the call ended without reaching a server that could serve it.

    A connection or a proxy that breaks a call off gives codes that the server uses too.
    Only the trailer tells them apart.
    """
    code: str = error.code().name
    if code in ("CANCELLED", "INTERNAL", "UNKNOWN"):
        trailers = error.trailing_metadata() or ()
        return all(key != "tickwell-final" for key, _ in trailers)
    return code == "UNAVAILABLE"


def _pieces(request: RestoreRequest) -> Iterator[RestoreRequest]:
    """Splits a snapshot, which may be larger than any one message."""
    data = request.data
    for start in range(0, len(data) or 1, _UPLOAD_PIECE_BYTES):
        yield RestoreRequest(
            world=request.world,
            clock=request.clock,
            request_id=request.request_id,
            data=data[start : start + _UPLOAD_PIECE_BYTES],
        )
