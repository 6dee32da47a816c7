import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import tickwell
from tickwell.v1 import service_pb2
from tickwell.v1.changes_pb2 import EffectApplication, SpawnRequest
from tickwell.v1.reads_pb2 import QueryRequest, Selector
from tickwell.v1.reply_pb2 import EVENT_TYPE_DESPAWNED, EVENT_TYPE_SPAWNED
from tickwell.v1.types_pb2 import LOD_HIGH, AttributeTest
from tickwell.v1.watch_pb2 import WatchRequest


def test_every_call_has_a_method():
    calls = service_pb2.DESCRIPTOR.services_by_name["TickwellService"].methods
    names = {re.sub("(?<=.)([A-Z])", r"_\1", call.name).lower() for call in calls}
    assert names <= set(dir(tickwell.Client))


def test_times_are_timedeltas_or_seconds(client):
    client.step(2, delta=timedelta(milliseconds=250))
    reply = client.step(delta=0.000_001)
    assert reply.header.time.ToTimedelta() == timedelta(microseconds=500_001)


def test_a_paused_world_can_be_fast_forwarded(client):
    client.pause()
    reply = client.fast_forward(timedelta(hours=8))
    assert reply.header.time.ToTimedelta() == timedelta(hours=8)


def test_effects_are_names_or_messages(client):
    client.spawn("mage", keys=["ann", "bo"])
    client.modify("ann", apply_effects="poisoned")
    brief = EffectApplication(name="poisoned", duration=tickwell.duration(1))
    client.modify("bo", apply_effects=[brief])
    client.step(delta=2)
    assert list(client.query("Mana")["Mana"]) == [46, 49]

    poisoned = client.query(where=[AttributeTest(has_effect="poisoned")])
    assert list(poisoned.ids) == [1]


def test_a_failed_requirement_changes_nothing(client):
    client.spawn("mage", keys="ann")
    cast = {"require": [("Mana", ">=", 30)], "add": {"Mana": -30}}
    client.modify("ann", **cast)
    with pytest.raises(tickwell.FailedPreconditionError, match="Mana"):
        client.modify("ann", **cast)
    assert client.get_entities("ann").entities[0].attributes["Mana"] == 20


def test_a_query_filters_and_orders(client):
    client.spawn("mage", keys=list("abcd"), attributes={"Health": [10, 20, 30, 40]})
    client.move(["a", "b"], y=[100, 5])

    def keys(**filters):
        return "".join(client.query(with_keys=True, **filters).keys)

    found = {"<": "a", "<=": "ab", "==": "b", "!=": "acd", ">=": "bcd", ">": "cd"}
    assert {sign: keys(where=[("Health", sign, 20)]) for sign in found} == found
    assert keys(near=(0, 99), radius=2) == "a"
    assert keys(entities=[1, "d"], lods=[LOD_HIGH]) == "ad"
    assert keys(order_by="Health", descending=True, page_size=2) == "dc"


def test_events_are_listed_over_pages_and_watched_from_a_cursor(client):
    cursor = next(client.watch_messages()).cursor
    client.spawn("mage", 5, attributes={"Health": [1, 2, 3, 4, 50]})
    weak = Selector(where=[AttributeTest(attribute="Health", below=5)])
    assert client.despawn(weak).selected_count == 4

    past = client.list_events(types=[EVENT_TYPE_DESPAWNED], page_size=3)
    assert [event.id for event in past] == [4, 3, 2, 1]
    assert next(client.watch(cursor=cursor, types=[EVENT_TYPE_SPAWNED])).count == 5


def test_a_request_that_is_sent_twice_is_two_changes_unless_it_has_an_id(client):
    request = SpawnRequest(entity_config="mage")
    assert [client.call(request).first_id for _ in range(2)] == [1, 2]
    assert [client.spawn("mage", request_id="x").first_id for _ in range(2)] == [3, 3]
    assert client.call(QueryRequest(summarize=True)).summary.count == 3
    with pytest.raises(TypeError, match="Watch is a stream"):
        client.call(WatchRequest())


def test_the_environment_names_the_server_and_world(
    client, tickwell_server, monkeypatch
):
    client.create_world(world="arena", config=client.get_world().config)
    monkeypatch.setenv("TICKWELL_SERVER", tickwell_server)
    monkeypatch.setenv("TICKWELL_WORLD", "arena")
    with tickwell.Client() as arena:
        arena.spawn("mage", 2)
        arena.spawn("mage", world="default")
    counts = {world.name: world.entity_count for world in client.list_worlds().worlds}
    assert counts == {"arena": 2, "default": 1}


def test_the_nodes_may_be_a_list(tickwell_server):
    with tickwell.Client(["127.0.0.1:0", tickwell_server], world="") as client:
        assert client.step().header.tick == 1


def test_a_snapshot_of_several_pieces_is_restored(client):
    client.apply(commands=[{"spawn": scattered(100_000)}])
    pieces = [piece.data for piece in client.snapshot()]
    assert len(pieces) > 1
    restored = client.restore(world="copy", data=b"".join(pieces))
    assert restored.hash == client.get_world(with_hash=True).hash


def scattered(count):
    scatter = {"x": {"max": 1}, "y": {"max": 1}}
    return {"entity_config": "mage", "count": count, "scatter": scatter}


def test_closing_ends_the_stream_of_another_thread(client):
    messages = client.watch_messages()
    next(messages)
    with ThreadPoolExecutor() as pool:
        reader = pool.submit(list, messages)
        client.close()
        with pytest.raises(tickwell.CancelledError, match="closed"):
            reader.result()
    with pytest.raises(tickwell.CancelledError, match="closed"):
        client.step()
