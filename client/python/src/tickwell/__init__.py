"""The client of Tickwell, a deterministic simulation server for games.

    with tickwell.Client() as client:
        client.spawn("troll", keys="grog")
        client.modify("grog", add={"Health": -90})
        client.step(30)
        print(client.query("Health")["Health"])

The names below and the generated modules in `tickwell.v1` are the public surface.
"""

from tickwell._area_mirror import AreaEffect, AreaEntity, AreaMirror
from tickwell._arguments import duration
from tickwell._async_client import AsyncClient
from tickwell._client import Client
from tickwell._errors import (
    AlreadyExistsError,
    CancelledError,
    DataLossError,
    DeadlineExceededError,
    Error,
    FailedPreconditionError,
    InternalError,
    InvalidArgumentError,
    NotFoundError,
    OutOfRangeError,
    PermissionDeniedError,
    ResourceExhaustedError,
    UnauthenticatedError,
    UnavailableError,
    UnimplementedError,
)
from tickwell._in_process_client import InProcessClient
from tickwell._table import Row, Table
from tickwell._tls import Tls

__all__ = [
    "AlreadyExistsError",
    "AreaEffect",
    "AreaEntity",
    "AreaMirror",
    "AsyncClient",
    "CancelledError",
    "Client",
    "DataLossError",
    "DeadlineExceededError",
    "Error",
    "FailedPreconditionError",
    "InProcessClient",
    "InternalError",
    "InvalidArgumentError",
    "NotFoundError",
    "OutOfRangeError",
    "PermissionDeniedError",
    "ResourceExhaustedError",
    "Row",
    "Table",
    "Tls",
    "UnauthenticatedError",
    "UnavailableError",
    "UnimplementedError",
    "duration",
]
