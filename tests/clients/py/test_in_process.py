import threading

import pytest
import tickwell
from tickwell.v1.reply_pb2 import EVENT_TYPE_REWOUND

WORLD = """
rewind_ticks: 4
schemas: {vital: {attributes: [{name: Gold}]}}
entity_configs:
  - {name: purse, attributes: {}, thresholds: [{name: rich, attribute: Gold, above: 5}]}
entities: [{entity_config: purse, keys: [ann]}]
"""
PAY = [{"modify": {"entities": "ann", "add": {"Gold": 10}}}]


@pytest.fixture
def tickwell_config(tmp_path):
    path = tmp_path / "world.yaml"
    path.write_text(WORLD)
    return path


def test_the_fixture_needs_no_process(tickwell_client):
    assert isinstance(tickwell_client, tickwell.InProcessClient)


def test_a_rollback_gives_the_hash_of_a_server(tickwell_config, client):
    client.schedule(2, "ann", PAY)
    assert [(s.tick, s.key) for s in client.list_scheduled()] == [(2, "ann")]
    with tickwell.InProcessClient(tickwell_config, world="own") as own:
        own.begin_recording()
        own.step(3)
        own.rewind(1)
        own.schedule(2, "ann", PAY)
        hash = own.step(2, with_hash=True).hash
        assert hash == client.step(3, with_hash=True).hash
        assert own.query("Gold")["Gold"] == client.query("Gold")["Gold"]
        assert client.restore(world="a", data=own.save_recording()).hash == hash
        snapshot = b"".join(piece.data for piece in client.snapshot())
        assert own.restore(world="b", data=snapshot).hash == hash


def test_refusals_are_the_usual_errors(tickwell_client, tmp_path):
    with pytest.raises(tickwell.NotFoundError, match="bo"):
        tickwell_client.despawn("bo")
    (tmp_path / "bad.yaml").write_text("tick_rate: fast")
    with pytest.raises(tickwell.InvalidArgumentError, match="bad.yaml:1:12: error"):
        tickwell.InProcessClient(tmp_path / "bad.yaml")
    with pytest.raises(tickwell.UnavailableError, match="set TICKWELL_BIN"):
        tickwell.InProcessClient(library=tmp_path / "none.so")


def test_a_watch_waits_for_another_thread_and_ends_with_the_client(tickwell_client):
    events = tickwell_client.watch(after_sequence=0)
    threading.Timer(0.05, tickwell_client.rewind, [0]).start()
    assert next(events).type == EVENT_TYPE_REWOUND
    threading.Timer(0.05, tickwell_client.close).start()
    with pytest.raises(tickwell.CancelledError):
        next(events)
    with pytest.raises(tickwell.CancelledError):
        tickwell_client.step()
