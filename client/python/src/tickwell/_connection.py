"""The channels to a server or a cluster's nodes, blocking or for asyncio."""

import contextlib
import os
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import ModuleType
from typing import ClassVar

import grpc

from tickwell._errors import CancelledError, DeadlineExceededError, UnavailableError
from tickwell.v1.service_pb2_grpc import TickwellServiceStub

_CHANNEL_OPTIONS = [
    # Despite its name, this is how long a port that never answers is waited for.
    ("grpc.min_reconnect_backoff_ms", 3_000),
    ("grpc.max_reconnect_backoff_ms", 3_000),
    ("grpc.initial_reconnect_backoff_ms", 100),
    # Otherwise a new client would inherit the backoff of an earlier one.
    ("grpc.use_local_subchannel_pool", 1),
    # The default of 30 s would outlast the retries for a server that has moved.
    ("grpc.dns_min_time_between_resolutions_ms", 1_000),
    # An idle watch would never notice a connection that died silently.
    ("grpc.keepalive_time_ms", 15_000),
    ("grpc.http2.max_pings_without_data", 0),
    # A shell's http_proxy is meant for the web, and not for a server next door.
    ("grpc.enable_http_proxy", 0),
]

_HEALTH_CHECK = "/grpc.health.v1.Health/Check"
_NO_ANSWER = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A client's arguments, with times in seconds."""

    address: str
    world: str
    token: str = field(repr=False)
    credentials: grpc.ChannelCredentials | None
    timeout: float
    retry_for: float

    def __post_init__(self) -> None:
        for node in self.nodes:
            if not node or node.startswith(("http://", "https://")):
                raise ValueError(f"address: expected HOST:PORT, not {node!r}")
        if not re.fullmatch("[!-~]*", self.token):
            raise ValueError(
                "token: it has a space, a line end or a character outside ASCII"
            )
        if self.timeout <= 0:
            raise ValueError(f"timeout: expected more than 0, not {self.timeout}")
        if self.retry_for < 0:
            raise ValueError(f"retry_for: expected 0 or more, not {self.retry_for}")

    @property
    def nodes(self) -> list[str]:
        """The addresses in a list, which may be in gRPC's form, as `ipv4:A,B`."""
        if "," not in self.address:
            return [self.address]
        nodes = re.sub("^ipv[46]:/*", "", self.address).split(",")
        return [node.strip() for node in nodes]


class Node:
    """Has a channel of its own, since gRPC checks certificates against its address."""

    def __init__(self, address: str, settings: Settings, api: ModuleType) -> None:
        self.address = address
        if settings.credentials is None:
            self.channel = api.insecure_channel(address, _CHANNEL_OPTIONS)
        else:
            credentials = settings.credentials
            self.channel = api.secure_channel(address, credentials, _CHANNEL_OPTIONS)
        self.stub = TickwellServiceStub(self.channel)
        self.check_health = self.channel.unary_unary(_HEALTH_CHECK)


class Connection:
    """Stays with one node until that fails.

    `api` is `grpc` or `grpc.aio`. With the latter, callers await the results.
    """

    # The process in which any client first started gRPC.
    _grpc_pid: ClassVar[int | None] = None

    def __init__(self, settings: Settings, api: ModuleType) -> None:
        self.settings = settings
        self.has_answered = False
        self._api = api
        self._lock = threading.Lock()
        self._nodes: list[Node] = []
        self._is_closed = False

    def nodes(self) -> list[Node]:
        """All of them, from the one in use."""
        self._refuse_fork()
        # They are made late, since an asyncio channel belongs to the loop that makes
        # it, and so that a client without a call so far survives a fork.
        with self._lock:
            self.check_open()
            if not self._nodes:
                Connection._grpc_pid = os.getpid()
                settings = self.settings
                self._nodes = [Node(a, settings, self._api) for a in settings.nodes]
            return self._nodes

    def leave(self, failed: Node) -> None:
        """Many calls may fail on one node, and only the first of them moves on."""
        with self._lock:
            if self._nodes and self._nodes[0] is failed:
                self._nodes = [*self._nodes[1:], failed]

    def check_open(self) -> None:
        if self._is_closed:
            raise CancelledError("the client is closed") from None

    def detach(self) -> list[grpc.Channel]:
        """Refuses all further calls, and hands the channels over to be closed."""
        if self._is_forked():
            # The channels are the parent's, and closing them could hang.
            return []
        with self._lock:
            self._is_closed = True
            nodes, self._nodes = self._nodes, []
            return [node.channel for node in nodes]

    def probe(self, node: Node) -> grpc.Call:
        """Makes a call that any server answers, even one that can serve nothing yet.

        A real call's UNAVAILABLE would not tell a wrong address, which should fail at
        once, from a failover, which should be waited for.
        """
        share = self.settings.timeout / len(self.settings.nodes)
        return node.check_health(b"", timeout=share)

    def unprobed(self) -> Iterator[tuple[Node, bool]]:
        """Until a node has ever answered, gives each, and whether it is the last."""
        nodes = self.nodes()
        for node in nodes:
            if not self.has_answered:
                yield node, node is nodes[-1]

    @contextlib.contextmanager
    def probing(self, node: Node, is_last: bool) -> Iterator[None]:
        """Goes around `probe`, and judges its outcome."""
        try:
            yield
        except grpc.RpcError as error:
            self.check_open()
            if error.code() in _NO_ANSWER:
                self.leave(node)
                if is_last:
                    raise self._no_server(error.details()) from None
                return
        self.has_answered = True

    def wait_until_connected(self, seconds: float) -> None:
        """Blocks, but for no longer than that."""
        with contextlib.suppress(grpc.RpcError):
            self.nodes()[0].check_health(b"", timeout=seconds, wait_for_ready=True)

    def timed_out(self, node: Node) -> DeadlineExceededError:
        return DeadlineExceededError(
            f"the server at {node.address} did not reply within "
            f"{self.settings.timeout:g} s, and may still carry out the call; "
            "allow a longer timeout"
        )

    def _is_forked(self) -> bool:
        return self._grpc_pid not in (None, os.getpid())

    def _refuse_fork(self) -> None:
        # A child has gRPC's state but not its threads, so even a new channel can hang.
        if self._is_forked():
            raise RuntimeError(
                "this process was forked after a Tickwell client's first call, and "
                "gRPC does not survive that; fork before the first call, or use "
                "multiprocessing's start method 'spawn' or 'forkserver'"
            )

    def _no_server(self, details: str) -> UnavailableError:
        has_tls = self.settings.credentials is not None
        suspect = "the certificates" if has_tls else "whether it needs TLS"
        return UnavailableError(
            f"no server answers at {self.settings.address}; start one, "
            f"or check the address and {suspect} ({details})"
        )
