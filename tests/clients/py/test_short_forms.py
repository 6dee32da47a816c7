"""Every method and nested command takes the short forms of `modify`."""

from datetime import timedelta

import tickwell
from tickwell.v1.changes_pb2 import SpawnRequest
from tickwell.v1.types_pb2 import LOD_LOW


def test_commands_of_a_transaction(client):
    cast = {"require": [("Mana", ">=", 30)], "add": {"Mana": -30}}
    client.apply(
        commands=[
            {"spawn": {"entity_config": "mage", "keys": "joe", "x": 3}},
            {"spawn": SpawnRequest(entity_config="mage", keys=["ann"])},
            {"modify": {"entities": "joe", "apply_effects": "poisoned", **cast}},
            {"modify": {"ids": 2, "set": [{"attribute": "Mana", "values": 7}]}},
            {"step": {"delta": timedelta(seconds=1)}},
        ]
    )
    client.apply(commands={"step": {"delta": {"seconds": 1}}})
    client.apply(commands=[{"pause": {}}])
    table = client.query("Mana", with_keys=True, with_positions=True)
    assert table.keys == ["joe", "ann"]
    assert (list(table["Mana"]), list(table.x)) == ([16, 9], [3, 0])
    assert client.get_world().paused


def test_a_reduction(client):
    client.spawn("mage", keys="joe")
    client.modify("joe", apply_effects={"name": "poisoned", "strength": 3})
    client.modify("joe", reduce_effects={"name": "poisoned", "strength": 1})
    assert client.get_entities("joe").entities[0].effects[0].strength == 2


def test_viewers(client):
    client.update_viewers(set={"name": "p1", "position": (3, 4), "ttl": 60})
    client.update_viewers(remove="camera")
    (viewer,) = client.get_world().viewers
    assert (viewer.name, viewer.position.x, viewer.position.y) == ("p1", 3, 4)


def test_a_selection_is_a_dict(client):
    client.spawn("mage", keys=["joe", "j", "far"], x=[0, 0, 50])
    assert client.despawn(select={"keys": "joe"}).selected_count == 1
    near = {"center": (50, 0), "radius": 1}
    client.despawn(select={"entity_configs": "mage", "near": near})
    assert client.query(with_keys=True).keys == ["j"]


def test_forecasts_and_transfers(client):
    client.spawn("mage", keys="joe")
    for step in (2, tickwell.duration(2)):
        (joe,) = client.forecast("joe", attributes="Mana", step=step, steps=2).entities
        assert list(joe.columns[0].values) == [52, 54]
    data = client.export_entities(keys="joe", despawn=True).data
    client.import_entities(data=data, elapsed=10)
    assert list(client.query("Mana", entities="joe")["Mana"]) == [60]


def test_a_config(client):
    mage = {"name": "mage", "attributes": {"initial": {"Mana": 5}}, "effects": "slow"}
    config = {
        "schemas": {
            "vital": {"attributes": {"name": "Mana", "initial": 0}},
            "combat": {},
            "support": {},
        },
        "effects": {"name": "slow", "duration": 1.5},
        "entity_configs": {**mage, "simulation_lod": {}},
        "entities": {"entity_config": "mage", "keys": "joe"},
    }
    client.create_world(world="arena", config=config)
    client.pin_lod("joe", lod="LOD_LOW", world="arena")
    (joe,) = client.get_entities("joe", world="arena").entities
    assert (dict(joe.attributes), joe.pinned_lod) == ({"Mana": 5}, LOD_LOW)
    assert joe.effects[0].time_left == tickwell.duration(1.5)
