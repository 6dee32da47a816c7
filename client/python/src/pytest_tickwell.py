"""Fixtures that give each test worlds of its own. pytest finds them by itself.

Every pytest run in the environment loads this module, so it is outside the package and
imports that only for a test which asks for a client.
"""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from tickwell import Client

_START_SECONDS = 60


@pytest.fixture
def tickwell_config() -> Path | str | None:
    """The world file of the world `default`. Override it; without one there is none."""
    return None


@pytest.fixture
def tickwell_server(
    tickwell_config: Path | str | None, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[str]:
    """The address of a new server on loopback, which stores nothing."""
    command = [_find_program(), "--in-memory", "--listen", "127.0.0.1:0"]
    if tickwell_config is not None:
        command += ["--config", str(tickwell_config)]
    # Each flag has a variable too, and those are meant for the developer's own server.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("TICKWELL_")}
    log = tmp_path_factory.mktemp("tickwell") / "server.log"
    with (
        log.open("w") as file,
        subprocess.Popen(command, stderr=file, env=environment) as server,
    ):
        try:
            yield _await_address(server, log)
        finally:
            server.kill()


@pytest.fixture
def tickwell_client(
    tickwell_config: Path | str | None, request: pytest.FixtureRequest
) -> Iterator[Client]:
    """A client on libtickwell.so, or of `tickwell_server` if the test uses that too.

    Where the library is missing, it has a server in any case.
    """
    from tickwell import Client, InProcessClient, UnavailableError

    client: Client | None = None
    if "tickwell_server" not in request.fixturenames:
        with contextlib.suppress(UnavailableError):
            client = InProcessClient(tickwell_config)
    if client is None:
        client = Client(request.getfixturevalue("tickwell_server"), world="", token="")
    with client:
        yield client


def _find_program() -> str:
    folder = os.environ.get("TICKWELL_BIN") or None
    if program := shutil.which("tickwell-server", path=folder):
        return program
    where = f"in {folder}" if folder else "on the PATH"
    message = f"tickwell-server is not {where}; set TICKWELL_BIN to its folder"
    pytest.fail(message, pytrace=False)


def _await_address(server: subprocess.Popen[bytes], log: Path) -> str:
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        if match := re.search(rb"listening on (\S+)\n", log.read_bytes()):
            return match[1].decode()
        time.sleep(0.01)
    output = log.read_text(errors="replace")
    pytest.fail(f"tickwell-server did not start:\n{output}", pytrace=False)
