"""The client whose worlds are in its own process."""

import copy
import ctypes
import os
import threading
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from google.protobuf import json_format, symbol_database
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message

from tickwell import _library
from tickwell._client import Client
from tickwell._errors import CancelledError, InvalidArgumentError, error_for_number
from tickwell._methods import R, Unpack
from tickwell._retry import method_of
from tickwell.v1.config_pb2 import WorldConfig

# How soon a waiting stream hears of a real-time frame.
_POLL_SECONDS = 0.005

_Path = str | os.PathLike[str]


class InProcessClient(Client):
    """A `Client` on libtickwell.so, which needs no server. Threads may share one."""

    def __init__(
        self,
        config: _Path | None = None,
        *,
        world: str = "",
        threads: int = 1,
        library: _Path | None = None,
    ) -> None:
        """Opens a host whose worlds last until `close`.

        Args:
            config: A world file to make `world` from.
            world: For calls that name none.
            threads: For large frames. They never change a result.
            library: By default the one beside $TICKWELL_BIN, or else the system's.
        """
        self._world = world
        self._library = _library.load(os.fspath(library or _library.default_path()))
        # Guards the host and its reply, and wakes the streams after each call.
        self._changed = threading.Condition()
        if not 1 <= threads <= 1024:
            raise ValueError(f"threads: expected 1 to 1024, not {threads}")
        self._host = self._library.tickwell_open_with_threads(threads)
        self._close = weakref.finalize(self, self._library.tickwell_close, self._host)
        # At exit, a daemon thread may still be inside the host.
        self._close.atexit = False  # type: ignore[misc]
        if config is not None:
            self.create_world(config=self.read_world_file(config))

    def close(self) -> None:
        """Frees all worlds, and ends all streams with `tickwell.CancelledError`."""
        with self._changed:
            self._close()

    def call(self, request: Message) -> Any:  # noqa: ANN401
        method = method_of(request, streams=False)
        with self._changed:
            self._changed.notify_all()
            reply = self._invoke("call", *self._encode(method, request))
        return _decode(method, reply)

    def read_world_file(self, path: _Path) -> WorldConfig:
        """The config in a world file, for `create_world` or `update_config`."""
        text = Path(path).read_bytes()
        try:
            config = self._invoke("read_world_file", text, len(text), has_size=False)
        except InvalidArgumentError as error:
            lines = (line.removeprefix("text") for line in str(error).splitlines())
            raise InvalidArgumentError("\n".join(f"{path}{x}" for x in lines)) from None
        return json_format.Parse(config or b"", WorldConfig())

    def begin_recording(self, *, world: str = "") -> None:
        """Keeps the world's state and all its changes from now on."""
        self._invoke("begin_recording", self._name(world), has_size=False)

    def save_recording(self, *, world: str = "") -> bytes:
        """A recording file of all that since `begin_recording`, which goes on."""
        return self._invoke("save_recording", self._name(world)) or b""

    def _stream(self, request: Message, unpack: Unpack[R]) -> Iterator[R]:
        method, stream = method_of(request, streams=True), ctypes.c_uint64()
        arguments = (*self._encode(method, request), ctypes.byref(stream))
        self._invoke("open_stream", *arguments, has_size=False)
        try:
            while True:
                message = _decode(method, self._next(stream))
                yield from unpack(message)
                if hasattr(message, "piece") and message.piece.is_last:
                    return
        finally:
            with self._changed:
                if self._close.alive:
                    self._library.tickwell_close_stream(self._host, stream)

    def _next(self, stream: ctypes.c_uint64) -> bytes:
        with self._changed:
            while (message := self._invoke("next", stream, 0)) is None:
                self._changed.wait(_POLL_SECONDS)
            return message

    def _name(self, world: str) -> bytes:
        if "\0" in world:
            raise ValueError(f"world: expected a name, not {world!r}")
        return (world or self._world).encode()

    def _encode(self, method: MethodDescriptor, request: Any) -> tuple[object, ...]:  # noqa: ANN401
        if self._world and getattr(request, "world", None) == "":
            request = copy.deepcopy(request)
            request.world = self._world
        data = request.SerializeToString()
        return method.name.encode(), data, len(data)

    def _invoke(
        self, name: str, *arguments: object, has_size: bool = True
    ) -> bytes | None:
        reply, size = ctypes.c_void_p(), ctypes.c_size_t()
        results = [ctypes.byref(reply), ctypes.byref(size)][: 1 + has_size]
        with self._changed:
            if not self._close.alive:
                raise CancelledError("the client is closed")
            function = getattr(self._library, f"tickwell_{name}")
            code = function(self._host, *arguments, *results)
            if not reply:
                return None
            data = ctypes.string_at(reply, size.value if has_size else -1)
        if code:
            raise error_for_number(code, data.decode(errors="replace"))
        return data


def _decode(method: MethodDescriptor, reply: bytes | None) -> Any:  # noqa: ANN401
    kind = symbol_database.Default().GetSymbol(method.output_type.full_name)
    return kind.FromString(reply or b"")
