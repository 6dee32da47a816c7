"""What every client does when the server is away, or its reply is lost."""

import contextlib

import pytest
from driver import Refusal
from servers import reserve_port, wait_until

EARN = {"ids": [], "keys": ["grog"], "attribute": "Gold", "add": 1}


def earn_unheard(client, proxy, server):
    """Has the server apply one write whose reply the client goes on waiting for."""
    gold = server.value("grog", "Gold")
    proxy.drop_replies()
    client.send("modify", **EARN)
    wait_until(lambda: server.value("grog", "Gold") == gold + 1)


@pytest.mark.parametrize("fault", ["disconnect", "kill"])
def test_a_change_whose_reply_is_lost_is_applied_once(
    server, start_proxy, connect, fault
):
    proxy = start_proxy(server.address)
    client = connect(proxy.address)
    before = int(client.step()["sequence"])

    earn_unheard(client, proxy, server)
    if fault == "kill":
        server.restart()
    proxy.disconnect()

    assert int(client.receive()["sequence"]) == before + 1
    assert server.value("grog", "Gold") == 1


def test_a_walk_whose_reply_is_lost_is_applied_once(
    client, server, start_proxy, connect
):
    proxy = start_proxy(server.address)
    walker = connect(proxy.address)
    walker.entities()

    proxy.drop_replies()
    walker.send("walk", key="grog", x=[6], relative=True)
    wait_until(lambda: server.entity("grog").get("route"))
    # Applied again after this step, the offset would count from further on.
    client.step()
    proxy.disconnect()

    walker.receive()
    client.step(frames=10)
    assert server.entity("grog")["position"]["x"] == 6


def test_even_a_first_change_is_sent_again(server, start_proxy, connect):
    proxy = start_proxy(server.address)
    proxy.cut_once_at(b"wounded")
    hit = connect(proxy.address).modify("grog", "Health", -90)
    assert proxy.has_cut and hit["events"][0]["threshold"] == "wounded"
    assert server.value("grog", "Health") == 10


def test_a_snapshot_and_a_restore_go_on_to_the_next_node(server, start_proxy, connect):
    first, second = start_proxy(server.address), start_proxy(server.address)
    client = connect(f"{first.address},{second.address},{server.address}")
    expected = client.step()["hash"]
    first.close()
    client.call("snapshot")

    second.drop_replies()
    client.send("restore", world="copy")
    wait_until(lambda: len(server.read("ListWorlds")["worlds"]) == 2)
    second.close()
    assert client.receive()["hash"] == expected


def test_writes_through_kills_are_neither_lost_nor_doubled(client, server):
    kills, writes_per_kill = 3, 100
    for _ in range(kills):
        # The driver works through these while the server is killed under it.
        for _ in range(writes_per_kill):
            client.send("modify", **EARN)
        client.receive()
        server.restart()
        for _ in range(writes_per_kill - 1):
            client.receive()
    assert server.value("grog", "Gold") == kills * writes_per_kill


def test_a_change_and_a_watch_survive_a_failover(
    etcd, start_server, start_proxy, connect
):
    # The first node owns the world, since nothing moves to one that joins.
    owner = start_server("--etcd", etcd.address)
    successor = start_server("--etcd", etcd.address)
    balancer = start_proxy(owner.address)
    client, watcher = connect(balancer.address), connect(successor.address)
    client.step()
    watcher.call("watch")

    earn_unheard(client, balancer, owner)
    owner.kill()
    balancer.target = successor.address
    balancer.disconnect()

    client.receive()
    assert successor.value("grog", "Gold") == 1
    hit = client.modify("grog", "Health", -90)
    assert wait_until(lambda: watcher.receive()["events"]) == hit["events"]


def test_a_server_that_never_answered_is_not_waited_for(connect):
    holder, address = reserve_port()
    with holder, pytest.raises(Refusal, match=f"^UNAVAILABLE: .*{address}"):
        connect(address).step()


def test_retries_end_and_the_client_still_works(connect, server):
    client = connect(server.address, retry_for_ms=200)
    client.step()
    server.kill()
    with pytest.raises(Refusal, match=f"^UNAVAILABLE: .*{server.address}"):
        client.step()

    server.start()
    assert wait_until(lambda: try_query(client))[0]["key"] == "grog"


def test_a_call_without_a_reply_times_out(server, start_proxy, connect):
    proxy = start_proxy(server.address)
    client = connect(proxy.address, timeout_ms=500)
    # A busy machine may miss so short a timeout even with the replies.
    wait_until(lambda: try_query(client))
    proxy.drop_replies()
    with pytest.raises(Refusal, match="^DEADLINE_EXCEEDED: "):
        client.step()


def try_query(client):
    with contextlib.suppress(Refusal):
        return client.entities()
