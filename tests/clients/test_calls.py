"""What every client does while nothing goes wrong with the server."""

import pytest
from driver import Refusal


def test_a_troll_is_hit_and_recovers(client):
    troll = client.spawn("ugg", x=[7.5])["first_id"]
    wounded = {"id": troll, "key": "ugg", "threshold": "wounded"}

    hit = client.modify(int(troll), "Health", -90)
    assert hit["events"] == [{**wounded, "entered": True}]

    stepped = client.step(frames=12, delta_ms=250)
    assert stepped["tick"] == "12"
    assert stepped["events"] == [{**wounded, "entered": False}]

    values = {"Health": 25, "Gold": 0}
    assert client.entities()[-1] == {
        "id": troll,
        "key": "ugg",
        "x": 7.5,
        "values": values,
    }


def test_a_troll_walks_turns_and_stops(client):
    client.walk("grog", 4, -10)
    client.step(frames=3)
    assert client.entities()[0]["x"] == pytest.approx(2)
    client.walk("grog")
    client.step()
    assert client.entities()[0]["x"] == pytest.approx(2)


def test_equal_changes_are_each_applied(connect, server):
    for client in (connect(server.address), connect(server.address)):
        client.modify("grog", "Gold", 1)
        client.modify("grog", "Gold", 1)
    assert server.value("grog", "Gold") == 4


def test_a_query_follows_its_pages(client):
    keys = [f"troll{number}" for number in range(24)]
    client.spawn(*keys)
    pages = client.call("query", page_size=10)["pages"]
    assert [len(page) for page in pages] == [10, 10, 5]
    assert [entity["key"] for page in pages for entity in page] == ["grog", *keys]


def test_keys_are_any_text(client, server):
    keys = ["Grüße", "トロール", "🧌", "1"]
    client.spawn(*keys)
    for gold, key in enumerate(keys, start=1):
        client.modify(key, "Gold", gold)
        assert server.value(key, "Gold") == gold
    assert [entity["key"] for entity in client.entities()] == ["grog", *keys]


def test_64_bit_numbers_are_exact(client, server):
    stepped = client.step()
    assert stepped["hash"] == server.read("GetWorld", with_hash=True)["hash"]
    for missing in (2**53 + 1, 2**64 - 1):
        with pytest.raises(Refusal, match=f"^NOT_FOUND: .*{missing}"):
            client.modify(missing, "Gold", 1)


def test_refusals_have_their_kind_and_the_servers_message(client):
    with pytest.raises(Refusal, match="^NOT_FOUND: .*nöbody"):
        client.modify("nöbody", "Gold", 1)
    with pytest.raises(Refusal, match="^INVALID_ARGUMENT: .*dragon"):
        client.spawn("smaug", entity_config="dragon")
    with pytest.raises(Refusal, match="^ALREADY_EXISTS: .*grog"):
        client.spawn("grog")
    with pytest.raises(Refusal, match="^OUT_OF_RANGE: "):
        client.call("watch", after_sequence="1000000")
    with pytest.raises(Refusal, match="^NOT_FOUND: .*nobody"):
        client.call("mirror", viewer="nobody", radius=10)


def test_a_limit_is_not_retried(start_server, connect):
    client = connect(start_server("--max-frames", "10").address)
    with pytest.raises(Refusal, match="^RESOURCE_EXHAUSTED: "):
        client.step(frames=11)
