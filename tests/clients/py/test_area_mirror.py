from datetime import timedelta

import tickwell
from tickwell.v1.area_pb2 import WatchAreaResponse


def arrival(id, key, **fields):
    """A message in which an entity comes in, with 10 Mana that grow by 2 a second."""
    return WatchAreaResponse(
        header={"time": {"seconds": 100}},
        ids=[id],
        entered=[{"id": id, "key": key}],
        positions={"x": [0], "y": [0], "z": [0]},
        columns=[{"attribute": "Mana", "values": [10]}],
        rates=[{"attribute": "Mana", "values": [2]}],
        **fields,
    )


def test_a_value_is_found_by_id_or_key_and_drawn_on():
    mirror = tickwell.AreaMirror()
    mirror.apply(arrival(7, "ann", complete=True))
    assert mirror.value(7, "Mana") == 10
    assert mirror.value("ann", "mana", timedelta(seconds=103)) == 16
    assert mirror.value("bo", "Mana") is None
    assert mirror.value(7, "Health") is None


def test_a_position_follows_its_velocity_until_a_row_without_one():
    mirror = tickwell.AreaMirror()
    velocities = {"x": [1], "y": [-2], "z": [0]}
    mirror.apply(arrival(7, "ann", velocities=velocities, complete=True))
    mirror.apply(arrival(8, "bo", complete=True))
    ann, bo = mirror.entities(103)
    assert (ann.position, ann.velocity) == ((3, -6, 0), (1, -2, 0))
    assert (bo.position, bo.velocity) == ((0, 0, 0), (0, 0, 0))
    assert mirror.position("ann", 100.5) == (0.5, -1, 0)
    assert mirror.position("cy") is None

    stop = arrival(7, "ann", complete=True)
    stop.ClearField("entered")
    mirror.apply(stop)
    assert mirror.position(7, 103) == (0, 0, 0)


def test_the_time_runs_at_the_worlds_scale(monkeypatch):
    clock = iter([5.0, 5.5])
    monkeypatch.setattr("tickwell._area_mirror.monotonic", lambda: next(clock))
    mirror = tickwell.AreaMirror()
    mirror.apply(arrival(7, "", complete=True, time_scale=4))
    assert mirror.now() == timedelta(seconds=102)


def test_an_update_shows_only_when_it_is_complete():
    mirror = tickwell.AreaMirror()
    assert not mirror.apply(arrival(1, "lost in a break", reset=True))
    assert not mirror.apply(arrival(3, "", reset=True))
    assert (mirror.header, mirror.entities()) == (None, [])
    assert mirror.apply(arrival(2, "", complete=True))
    assert [entity.id for entity in mirror.entities()] == [2, 3]


def test_a_key_passes_to_a_newcomer():
    mirror = tickwell.AreaMirror()
    mirror.apply(arrival(1, "ann", complete=True))
    mirror.apply(arrival(2, "ann"))
    mirror.apply(WatchAreaResponse(left=[1], complete=True))
    assert mirror.value("ann", "Mana", 100) == 10


def test_an_effect_runs_down_unless_its_entity_is_frozen():
    state = {
        "effects": [{"name": "stun", "time_left": {"seconds": 2}}, {"name": "curse"}],
        "thresholds": ["wounded"],
    }
    mirror = tickwell.AreaMirror()
    mirror.apply(arrival(1, "", states=[state]))
    mirror.apply(arrival(2, "", states=[state | {"frozen": True}], complete=True))

    def times_left(time):
        return [[e.time_left for e in one.effects] for one in mirror.entities(time)]

    second = timedelta(seconds=1)
    assert times_left(101) == [[second, None], [2 * second, None]]
    assert times_left(109)[0] == [timedelta(), None]
    assert mirror.entities()[0].thresholds == ("wounded",)
