"""Each of these is refused before anything is sent, with the argument's name."""

import numpy as np
import pytest
import tickwell
from tickwell import Tls

PEM = "-----BEGIN CERTIFICATE-----"
NO_MAGES = {"keys": [], "entity_configs": "mage"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.spawn("mage", 0), "count: expected 1 to"),
        (lambda c: c.spawn("mage", keys=[]), "keys: it is empty"),
        (lambda c: c.spawn("mage", keys=[1]), "keys: expected a str"),
        (lambda c: c.step(0.5), "frames: expected an int"),
        (lambda c: c.step(delta="1s"), "delta: expected a timedelta or seconds"),
        (lambda c: c.step(delta=float("nan")), "delta: nan seconds"),
        (lambda c: c.despawn(True), "entities: expected an int id or a str key"),
        (lambda c: c.despawn(b"ann"), "entities: expected an int id or a str key"),
        (lambda c: c.despawn(np.ones(1)), "entities: expected an int id or a str key"),
        (lambda c: c.despawn(-1), "entities: expected 0 to"),
        (lambda c: c.move(["ann", 1], x=[1, 2]), "entities: 1 follows a key"),
        (lambda c: c.move(1, x=np.ones((2, 2))), "x: expected numbers, not list"),
        (lambda c: c.modify(1, add={"Mana": "1"}), "add['Mana']: expected numbers"),
        (lambda c: c.modify(1, set=[("Mana", 1)]), "set[0]: expected a dict"),
        (lambda c: c.query(entities=[]), "entities: it is empty"),
        (lambda c: c.query(where=[("Mana", "=", 1)]), "where[0]: expected a test"),
        (lambda c: c.query(where=("Mana", "<", 1)), "where[0]: expected a test"),
        (lambda c: c.query(near=(0, 0)), "near, radius: give both"),
        (lambda c: c.query(near=[0], radius=1), "near: expected (x, y)"),
        (lambda c: c.query(near=0, radius=1), "near.entity: expected 1 to"),
        (lambda c: c.query(near=1.5, radius=1), "near.entity: expected an int"),
        (lambda c: c.query(near="", radius=1), "near.entity: it is empty"),
        (lambda c: c.walk(None, (1, 2)), "entities: expected an int id or a str key"),
        (lambda c: c.walk(1, [1, 2, 3, 4]), "waypoints[0]: expected (x, y)"),
        (lambda c: c.walk(1, [([1, 2], 0)]), "waypoints[0]: expected numbers"),
        (lambda c: c.walk(1, "ann"), "waypoints[0]: expected numbers"),
        (lambda c: c.spawn("mage", walk={"x": 1}), "walk.x: there is no such field"),
        (lambda c: c.update_viewers(set={"follow": 0}), "set.follow: expected 1 to"),
        (lambda c: c.update_viewers(set={"follow": ""}), "set.follow: it is empty"),
        (lambda c: c.query(descending=True), "descending: it needs order_by"),
        (lambda c: c.watch(cursor="oldest", after_sequence=0), "cursor: it cannot go"),
        (lambda c: c.despawn(None), "entities: expected an int id or a str key"),
        (lambda c: c.pin_lod(1, keys="ann"), "entities: it cannot go with keys"),
        (lambda c: c.pin_lod(1, lod="high"), "lod: expected one of LOD_"),
        (lambda c: c.forecast("ann", steps=0), "steps: expected 1 to"),
        (lambda c: c.despawn(select={"ids": []}), "select.ids: it is empty"),
        (lambda c: c.despawn(select=NO_MAGES), "select.keys: it is empty"),
        (lambda c: c.despawn(select={"lods": []}), "select.lods: it is empty"),
        (lambda c: c.list_events([]), "entities: it is empty"),
        (lambda c: c.watch(np.array([])), "entities: it is empty"),
        (lambda c: c.pause(planet="x"), "planet: there is no such field"),
        (lambda c: c.update_config(dry_run="no"), "dry_run: expected True or False"),
        (lambda c: c.call({}), "expected a request of the service"),
    ],
)
def test_arguments_of_a_call(call, message):
    client = tickwell.Client("127.0.0.1:0")
    with client, pytest.raises((TypeError, ValueError)) as refusal:
        call(client)
    assert str(refusal.value).startswith(message)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ({"step": {}, "pause": {}}, "pause: it cannot go with step"),
        ({"step": {"frames": 0}}, "step.frames: expected 1 to"),
        ({"spawn": {"keys": []}}, "spawn.keys: it is empty"),
        ({"spawn": {"key": "ann"}}, "spawn.key: there is no such field"),
        ({"despawn": {"ids": b"ann"}}, "despawn.ids: expected an int"),
        ({"despawn": {"ids": [True]}}, "despawn.ids: expected an int"),
        ({"despawn": {"select": NO_MAGES}}, "despawn.select.keys: it is empty"),
        ({"modify": {"require": [None]}}, "modify.require[0]: expected a test"),
        ({"move": {"x": 1, "positions": {}}}, "move.x: it cannot go with positions"),
    ],
)
def test_commands_of_a_transaction(command, message):
    test_arguments_of_a_call(
        lambda client: client.apply(commands=[command]), f"commands[0].{message}"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"address": "http://127.0.0.1:0"}, "address: expected HOST:PORT"),
        ({"address": []}, "address: expected HOST:PORT"),
        ({"address": ("127.0.0.1", 1)}, "address: expected HOST:PORT"),
        ({"address": "127.0.0.1:0,"}, "address: expected HOST:PORT"),
        ({"token": "secret\n"}, "token: it has a space, a line end"),
        ({"timeout": 0}, "timeout: expected more than 0"),
        ({"retry_for": -1}, "retry_for: expected 0 or more"),
        ({"tls": True}, "tls: expected a tickwell.Tls"),
        ({"tls": Tls(ca="ca.pem")}, "tls.ca: expected PEM text"),
        ({"tls": Tls(certificate=PEM)}, "tls: give both"),
    ],
)
def test_arguments_of_a_client(arguments, message):
    with pytest.raises((TypeError, ValueError)) as refusal:
        tickwell.Client(**arguments)
    assert str(refusal.value).startswith(message)
