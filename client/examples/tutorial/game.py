"""The backend of docs/tutorial.md, with two scripted players. Ctrl-C ends it.

It sends only what the players do. The world in zone.yaml does the rest, so there is
no timer, no position and no random generator here.
"""

import contextlib

import tickwell
from tickwell.v1 import reply_pb2

GATE = (-20, -20)
CAMPFIRE = (0, 0)
DEN = (26, -15)

# What a player can do.


def log_in(client: tickwell.Client, player: str) -> int:
    """One transaction. Its sequence is where a watch can start and miss nothing."""
    x, y = GATE
    reply = client.apply(
        commands=[
            {"despawn": {"keys": player, "skip_missing": True}},
            {"spawn": {"entity_config": "player", "keys": player, "x": x, "y": y}},
            {"update_viewers": {"set": {"name": player, "follow": player}}},
        ]
    )
    return reply.header.sequence


def strike(client: tickwell.Client, player: str) -> None:
    """Hits every wolf within reach. If the player may not, nothing happens at all."""
    ready = [{"lacks_effect": "cooldown"}, {"lacks_effect": "corpse"}]
    swing = {"keys": player, "require": ready, "apply_effects": "cooldown"}
    blow = {
        "select": {
            "entity_configs": "wolf",
            "near": {"entity": player, "radius": 5},
            "where": [{"lacks_effect": "corpse"}],
        },
        "add": {"Health": -20},
        "apply_effects": "struck",
        "source": player,
    }
    with contextlib.suppress(tickwell.FailedPreconditionError):
        client.apply(commands=[{"modify": swing}, {"modify": blow}])


def return_to_the_fire(client: tickwell.Client, player: str) -> None:
    x, y = GATE
    client.apply(
        commands=[
            {"move": {"keys": player, "x": x, "y": y}},
            {"walk": {"keys": player, "waypoints": [CAMPFIRE]}},
        ]
    )


# What the players are told, and what they do about it.


def tell(event: reply_pb2.Event) -> str | None:
    who = event.key or f"{event.entity_config} {event.id}"
    match event.type, event.threshold or event.effect:
        case reply_pb2.EVENT_TYPE_THRESHOLD, "dead" if event.entered:
            return f"{who} is killed by {event.cause.source or event.cause.effect}"
        case reply_pb2.EVENT_TYPE_THRESHOLD, "dead":
            return f"{who} is back"
        case reply_pb2.EVENT_TYPE_EFFECT_APPLIED, "warm":
            return f"{who} is by the fire"
        case reply_pb2.EVENT_TYPE_EFFECT_APPLIED, "bleeding":
            return f"{who} bleeds"
        case reply_pb2.EVENT_TYPE_EFFECT_APPLIED, "night":
            return "night falls"
        case reply_pb2.EVENT_TYPE_EFFECT_APPLIED, "day":
            return "day breaks"
    return None


def react(client: tickwell.Client, event: reply_pb2.Event) -> None:
    """In a real game, this comes from the players' keyboards."""
    match event.type, event.threshold or event.effect:
        case reply_pb2.EVENT_TYPE_EFFECT_APPLIED, "warm":
            strike(client, event.key)
        case reply_pb2.EVENT_TYPE_EFFECT_ENDED, "cooldown":
            strike(client, event.key)
        case reply_pb2.EVENT_TYPE_THRESHOLD, "dead":
            if event.entity_config == "player" and not event.entered:
                return_to_the_fire(client, event.key)


def play(client: tickwell.Client) -> None:
    start = log_in(client, "ann")
    log_in(client, "bo")
    client.walk("ann", [CAMPFIRE])
    client.walk("bo", [DEN])
    types = [
        reply_pb2.EVENT_TYPE_THRESHOLD,
        reply_pb2.EVENT_TYPE_EFFECT_APPLIED,
        reply_pb2.EVENT_TYPE_EFFECT_ENDED,
    ]
    for event in client.watch(types=types, after_sequence=start):
        if news := tell(event):
            print(f"{event.time.ToTimedelta().total_seconds():6.1f} s  {news}")
        react(client, event)


if __name__ == "__main__":
    with tickwell.Client() as client, contextlib.suppress(KeyboardInterrupt):
        play(client)
