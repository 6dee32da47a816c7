"""Counts request ids in lanes, as service.proto describes."""

import contextlib
import itertools
import secrets
from collections.abc import Iterator


class Lanes:
    """Threads may share it."""

    def __init__(self) -> None:
        self._free: list[tuple[str, int]] = []

    @contextlib.contextmanager
    def batch(self) -> Iterator[Iterator[str]]:
        """Gives the ids of one call. It must go around all of that call's retries."""
        try:
            lane, batch = self._free.pop()
        except IndexError:
            lane, batch = secrets.token_hex(12), 1
        try:
            yield (f"~{lane}.{batch}.{index}" for index in itertools.count())
        finally:
            self._free.append((lane, batch + 1))
