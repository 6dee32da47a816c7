"""Changes that are made at the same time share calls, and behave as if they did not."""

import pytest
from servers import wait_until

KEYS = ["grog", "grog", "nobody"] * 40
NOT_FOUND = 5


def assert_each_has_its_own_outcome(outcomes, server):
    accepted = [o for key, o in zip(KEYS, outcomes, strict=True) if key == "grog"]
    assert sorted(map(int, accepted)) == list(range(1, 81))
    assert all(o.startswith("NOT_FOUND: keys[0]: no entity") for o in outcomes[2::3])
    assert server.value("grog", "Gold") == 80


def test_changes_that_wait_share_a_call(server, start_proxy, connect):
    proxy = start_proxy(server.address)
    client = connect(proxy.address)
    client.entities()

    # The first two keep the others waiting. All are then sent again.
    proxy.drop_replies()
    client.send("burst", keys=KEYS)
    wait_until(lambda: server.count_calls("Modify") == 2)
    proxy.disconnect()

    assert_each_has_its_own_outcome(client.receive()["outcomes"], server)
    assert 0 < server.count_calls("ApplyEach") < len(KEYS)


def test_a_lone_change_is_sent_as_it_is(client, server):
    client.modify("grog", "Gold", 1)
    assert (server.count_calls("Modify"), server.count_calls("ApplyEach")) == (1, 0)


def test_changes_that_are_too_large_together_go_alone(start_server, connect):
    server = start_server("--max-request-size", "200")
    outcomes = connect(server.address).call("burst", keys=KEYS)["outcomes"]
    assert_each_has_its_own_outcome(outcomes, server)


def test_changes_through_a_kill_are_neither_lost_nor_doubled(client, server):
    bursts = 10
    for _ in range(bursts):
        client.send("burst", keys=KEYS)
    client.receive()
    server.restart()
    for _ in range(bursts - 1):
        client.receive()
    assert server.value("grog", "Gold") == 80 * bursts


@pytest.mark.parametrize("fault", ["disconnect", "kill"])
def test_transactions_whose_reply_is_lost_are_applied_once(
    server, start_proxy, connect, fault
):
    proxy = start_proxy(server.address)
    client = connect(proxy.address)
    client.entities()
    proxy.drop_replies()
    client.send("each", keys=KEYS)
    wait_until(lambda: server.value("grog", "Gold") == 80)
    if fault == "kill":
        server.restart()
    proxy.disconnect()

    assert client.receive()["codes"] == [0, 0, NOT_FOUND] * 40
    assert server.value("grog", "Gold") == 80


def test_changes_that_wait_time_out(server, start_proxy, connect):
    proxy = start_proxy(server.address)
    client = connect(proxy.address, timeout_ms=2000)
    client.entities()
    proxy.drop_replies()
    outcomes = client.call("burst", keys=KEYS)["outcomes"]
    assert all(outcome.startswith("DEADLINE_EXCEEDED: ") for outcome in outcomes)
