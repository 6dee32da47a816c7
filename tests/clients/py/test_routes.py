"""The ways to write a route, and to name the entity that something is centered on."""

import numpy as np
import pytest
from tickwell.v1.reply_pb2 import EVENT_TYPE_ARRIVED
from tickwell.v1.types_pb2 import Position, Positions


def positions(client):
    return [row.position for row in client.query(with_positions=True)]


@pytest.mark.parametrize(
    "waypoints",
    [
        (3, 4),
        [(9, 9), (3, 4, 7)],
        np.array([3, 4]),
        np.array([[9, 9], [3, 4]]),
        [{"x": 3}, {"y": 4}],
        {"x": 3, "y": [4]},
        Position(x=3, y=4, z=7),
        Positions(x=[3], y=[4]),
    ],
)
def test_waypoints(client, waypoints):
    client.spawn("mage", keys="ann", z=7)
    client.walk("ann", waypoints)
    client.step(delta=60)
    assert positions(client) == [(3, 4, 7)]


def test_each_entity_goes_its_own_way(client):
    client.spawn("mage", keys=["ann", "bo"], x=[0, 100])
    client.walk([1, "bo"], {"x": np.array([8, -8])}, speeds=[1, 2], relative=True)
    client.step(delta=2)
    assert positions(client) == [(2, 0, 0), (96, 0, 0)]
    assert client.walk(select={"all": True}).selected_count == 2
    client.step(delta=2)
    assert positions(client) == [(2, 0, 0), (96, 0, 0)]


def test_a_spawn_and_a_transaction_take_a_route(client):
    client.spawn("mage", walk=(8, 0))
    client.spawn("mage", walk={"waypoints": [(0, 1), (0, 0)], "loop": True})
    spawn = {"entity_config": "mage", "keys": "cy"}
    walk = {"entities": "cy", "waypoints": (0, 0, 16), "speeds": 2}
    client.apply(commands=[{"spawn": spawn}, {"walk": walk}, {"step": {"delta": 3}}])
    assert positions(client) == [(3, 0, 0), (0, 1, 0), (0, 0, 6)]


def test_a_route_is_read_forecast_and_heard_of(client):
    client.spawn("mage", keys="ann", walk=[(2, 0), (2, 2)])
    route = client.get_entities("ann").entities[0].route
    assert (route.velocity.x, route.arrives_at.seconds) == (1, 4)
    client.walk("ann", route.waypoints)
    (future,) = client.forecast("ann", step=1, steps=4).entities
    assert list(future.positions.y) == [0, 0, 1, 2]
    client.step(delta=5)
    (event,) = client.list_events(types="EVENT_TYPE_ARRIVED")
    assert (event.type, event.position.y) == (EVENT_TYPE_ARRIVED, 2)


@pytest.mark.parametrize("ann", [1, np.uint64(1), "ann"])
def test_a_viewer_and_a_sphere_take_an_id_or_a_key(client, ann):
    client.spawn("mage", keys=["ann", "bo", "cy"], x=[50, 51, 0])
    client.update_viewers(set={"name": "camera", "follow": ann})
    (camera,) = client.get_world().viewers
    assert (camera.follow, camera.position.x) == (1, 50)
    assert list(client.query(near=ann, radius=2).ids) == [1, 2]
    near = {"entity": ann, "radius": 2}
    assert client.despawn(select={"near": near}).selected_count == 2
