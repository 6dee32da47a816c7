"""How every client watches events and mirrors an area."""

import pytest
from servers import wait_until

RADIUS = 10


def flip(client, times):
    """Wounds and heals a new troll, and returns the events of that."""
    troll = int(client.spawn(f"troll{len(client.entities())}")["first_id"])
    replies = [client.modify(troll, "Health", add) for add in [-90, 90] * times]
    return [event for reply in replies for event in reply["events"]]


def receive_events(watcher, count):
    events = []

    def has_all():
        events.extend(watcher.receive()["events"])
        return len(events) >= count

    wait_until(has_all)
    return events


def test_a_watch_starts_right_after_a_reply(client):
    flip(client, 1)
    sequence = client.step()["sequence"]
    events = flip(client, 2)
    client.send("watch", after_sequence=sequence)
    assert receive_events(client, 4) == events


@pytest.mark.parametrize("start", [{}, {"after_sequence": "0"}], ids=["now", "past"])
def test_a_watch_resumes_without_a_gap_or_a_repeat(
    client, server, start_proxy, connect, start
):
    proxy = start_proxy(server.address)
    watcher = connect(proxy.address)
    watcher.call("watch", **start)
    seen = flip(client, 2)
    assert receive_events(watcher, 4) == seen

    proxy.drop_replies()
    unseen = flip(client, 2)
    server.restart()
    unseen += flip(client, 2)
    proxy.disconnect()
    assert receive_events(watcher, 8) == unseen


def update_after(mirror, reply):
    """The mirror's first update that has come as far as the reply."""

    def caught_up():
        update = mirror.receive()
        return int(update["sequence"]) >= int(reply["sequence"]) and update

    return wait_until(caught_up)


def assert_mirrors(mirror, client, reply):
    """Compares the mirror, once it has come as far as the reply, with a query."""
    assert update_after(mirror, reply)["entities"] == [
        {
            **entity,
            "x": pytest.approx(entity["x"], abs=1e-9),
            "values": pytest.approx(entity["values"], abs=1e-9),
        }
        for entity in client.entities()
        if abs(entity["x"]) <= RADIUS
    ]


def test_a_mirror_agrees_with_a_projected_query(client, server, connect):
    mirror = connect(server.address)
    mirror.send("mirror", viewer="camera", radius=RADIUS)
    assert_mirrors(mirror, client, client.spawn("near", "far", x=[3, 300]))
    assert_mirrors(mirror, client, client.modify("near", "Health", -70))

    # Healing sends no row, so the mirror has to work that value out.
    client.step(frames=3, delta_ms=700)
    assert_mirrors(mirror, client, client.modify("grog", "Gold", 5))


def test_a_mirror_extrapolates_a_walker(client, server, connect):
    mirror = connect(server.address)
    mirror.send("mirror", viewer="camera", radius=RADIUS)
    client.spawn("walker", x=[1])
    assert update_after(mirror, client.walk("walker", 7, 3))["vx"] == [0, 2]

    # It walks straight on, turns, and arrives. Only the last two send a row of its own.
    for _ in range(3):
        client.step(frames=3, delta_ms=700)
        assert_mirrors(mirror, client, client.modify("grog", "Gold", 1))
    assert update_after(mirror, client.modify("grog", "Gold", 1))["vx"] == [0, 0]


def test_an_area_goes_with_an_entity_and_has_a_radius_for_leaving(
    client, server, connect
):
    client.spawn("post", x=[-9])
    client.call("follow", viewer="camera", key="grog")
    mirror = connect(server.address)
    mirror.call("mirror", viewer="camera", radius=RADIUS, leave_radius=12)
    client.walk("grog", 100)

    def keys_after_a_step():
        client.step()
        update = update_after(mirror, client.modify("grog", "Gold", 1))
        return [entity["key"] for entity in update["entities"]]

    assert keys_after_a_step() == ["grog", "post"]
    assert keys_after_a_step() == ["grog"]


def test_a_mirror_is_right_again_after_a_kill(client, server, start_proxy, connect):
    proxy = start_proxy(server.address)
    mirror = connect(proxy.address)
    mirror.send("mirror", viewer="camera", radius=RADIUS)
    assert_mirrors(mirror, client, client.spawn("doomed", x=[3]))

    # The mirror never hears that this one left, and must forget it all the same.
    proxy.drop_replies()
    client.modify("doomed", "Gold", -1)
    server.restart()
    spawned = client.spawn("new", x=[-4])
    proxy.disconnect()
    assert_mirrors(mirror, client, spawned)
    assert [entity["key"] for entity in client.entities()] == ["grog", "new"]


def test_one_mirror_serves_viewers_that_come_and_go(client, server, connect):
    client.spawn("east", "middle", x=[16, 8])
    mirror = connect(server.address)
    assert mirror.call("mirrors", prefix="player/", radius=RADIUS)["keys"] == {}

    def keys_after(reply):
        return update_after(mirror, reply)["keys"]

    client.call("follow", viewer="player/1", key="grog")
    assert keys_after(client.call("follow", viewer="player/2", key="east")) == {
        "player/1": ["grog", "middle"],
        "player/2": ["east", "middle"],
    }
    client.walk("grog", -100)
    assert keys_after(client.step(frames=2))["player/1"] == ["grog"]
    client.modify("grog", "Gold", -1)
    assert keys_after(client.modify("east", "Gold", 1)) == {
        "player/2": ["east", "middle"]
    }
