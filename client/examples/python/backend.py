"""A backend that spawns a troll, hits it, runs frames, and watches it recover.

Start the server with `--config client/examples/arena.yaml`. docs/clients.md shows
how to generate the modules under `tickwell`.
"""

import os

import grpc
from tickwell.v1.changes_pb2 import ModifyRequest, SpawnRequest
from tickwell.v1.service_pb2_grpc import TickwellServiceStub
from tickwell.v1.types_pb2 import AttributeColumn
from tickwell.v1.watch_pb2 import WatchRequest
from tickwell.v1.worlds_pb2 import StepRequest


def play(server: TickwellServiceStub, token: str) -> None:
    auth = [("authorization", f"Bearer {token}")]
    spawned = server.Spawn(SpawnRequest(entity_config="troll"), metadata=auth)
    troll = spawned.first_id

    # A watch can start right after any reply, so it misses nothing.
    watch = WatchRequest(ids=[troll], after_sequence=spawned.header.sequence)
    messages = server.Watch(watch, metadata=auth)

    damage = AttributeColumn(attribute="Health", values=[-90])
    server.Modify(ModifyRequest(ids=[troll], add=[damage]), metadata=auth)
    for _ in range(90):
        server.Step(StepRequest(), metadata=auth)

    for message in messages:
        for event in message.events:
            print("wounded" if event.entered else "recovered", f"at {event.value:g}")
            if not event.entered:
                return


if __name__ == "__main__":
    address = os.environ.get("TICKWELL_SERVER", "127.0.0.1:7420")
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        play(TickwellServiceStub(channel), os.environ.get("TICKWELL_TOKEN", "none"))
