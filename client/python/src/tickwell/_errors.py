"""One exception for each kind of failure."""

from typing import ClassVar

import grpc


class Error(Exception):
    """A call failed. If the server refused it, nothing has changed."""

    code: ClassVar[str] = "UNKNOWN"
    """The name of the gRPC status."""


class InvalidArgumentError(Error):
    """The request is malformed, or has an unknown name or a number out of range."""

    code = "INVALID_ARGUMENT"


class NotFoundError(Error):
    """There is no such world, entity or viewer."""

    code = "NOT_FOUND"


class AlreadyExistsError(Error):
    """The world's name or an entity's key is taken."""

    code = "ALREADY_EXISTS"


class FailedPreconditionError(Error):
    """A requirement fails, or the world is in no state for this call."""

    code = "FAILED_PRECONDITION"


class OutOfRangeError(Error):
    """A watch came to events that the world has not kept."""

    code = "OUT_OF_RANGE"


class ResourceExhaustedError(Error):
    """The call is past a limit, or the server's disk is full."""

    code = "RESOURCE_EXHAUSTED"


class UnauthenticatedError(Error):
    """The token is missing or unknown."""

    code = "UNAUTHENTICATED"


class PermissionDeniedError(Error):
    """The token lacks the role, or does not cover the world."""

    code = "PERMISSION_DENIED"


class UnavailableError(Error):
    """No server could be reached. A change may have been made."""

    code = "UNAVAILABLE"


class DeadlineExceededError(Error):
    """No reply came within the timeout. A change may still be made."""

    code = "DEADLINE_EXCEEDED"


class CancelledError(Error):
    """The client was closed, or the server gave up a long step."""

    code = "CANCELLED"


class UnimplementedError(Error):
    """The server is too old for this call."""

    code = "UNIMPLEMENTED"


class InternalError(Error):
    """The server's disk has failed."""

    code = "INTERNAL"


class DataLossError(Error):
    """The world's files, or a snapshot or export that was sent, are damaged."""

    code = "DATA_LOSS"


_BY_CODE = {kind.code: kind for kind in Error.__subclasses__()}
_CODE_NAMES = {code.value[0]: code.name for code in grpc.StatusCode}


def error_for(code: str, message: str) -> Error:
    if code in _BY_CODE:
        return _BY_CODE[code](message)
    return InternalError(f"the call failed with gRPC status {code}: {message}")


def error_for_number(code: int, message: str) -> Error:
    return error_for(_CODE_NAMES[code], message)
