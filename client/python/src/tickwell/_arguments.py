"""The kinds of Python values that the methods take."""

import math
from collections.abc import Iterable, Mapping
from datetime import timedelta
from numbers import Real
from typing import Any, Literal, SupportsFloat, SupportsIndex

from google.protobuf.duration_pb2 import Duration

from tickwell.v1.types_pb2 import AttributeTest, Position, Positions

Time = timedelta | float
"""A length of time. A number is seconds."""
Ids = SupportsIndex | Iterable[SupportsIndex]
Entities = SupportsIndex | str | Iterable[SupportsIndex | str]
"""An id, a key, or many of them."""
Column = SupportsFloat | Iterable[SupportsFloat]
"""One value for all entities, or one for each."""
Names = str | Iterable[str]
Test = tuple[str, Literal["<", "<=", ">=", ">"], float] | AttributeTest
Fields = Mapping[str, Any]
"""A message as a dict of its fields."""
Waypoint = Iterable[SupportsFloat] | Position | Positions | Fields
"""(x, y) or (x, y, z) for all entities, or a dict with a column for each axis."""
Waypoints = Iterable[SupportsFloat | Waypoint] | Position | Positions | Fields
"""One waypoint, or many."""


def duration(time: Time) -> Duration:
    """Makes the value of a generated message's field from a timedelta or seconds."""
    result = Duration()
    result.FromTimedelta(as_timedelta("duration", time))
    return result


def as_timedelta(name: str, time: object) -> timedelta:
    if isinstance(time, timedelta):
        return time
    if not isinstance(time, Real):
        raise TypeError(f"{name}: expected a timedelta or seconds, not {time!r}")
    if not math.isfinite(time) or abs(float(time)) >= timedelta.max.total_seconds():
        raise ValueError(f"{name}: {time} seconds is out of range")
    return timedelta(seconds=float(time))


def listed(items: object) -> list[Any]:
    """Takes one item or many. Text is one item, and not its letters."""
    # NumPy's own conversion is several times as fast as iterating over an array.
    plain = items.tolist() if hasattr(items, "tolist") else items
    if isinstance(plain, str | bytes) or not isinstance(plain, Iterable):
        return [plain]
    return list(plain)
