"""Tests of what only Python has. Those of all clients are in the folder above."""

from pathlib import Path

import pytest


@pytest.fixture
def tickwell_config():
    return Path(__file__).with_name("world.yaml")


@pytest.fixture
def client(tickwell_server, tickwell_client):
    """With the server, so that it goes through gRPC."""
    return tickwell_client
