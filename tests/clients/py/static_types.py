"""What a type checker makes of the methods. mypy checks this file, and nothing runs it.

Each `ignore` marks a mistake that must be found, since an unused one is an error.
"""

from typing import assert_type

import tickwell
from tickwell.v1.changes_pb2 import SpawnResponse
from tickwell.v1.reply_pb2 import Event
from tickwell.v1.worlds_pb2 import PauseResponse


def blocking(client: tickwell.Client) -> None:
    assert_type(client.spawn("mage", 2, x=[1.5, 2]), SpawnResponse)
    assert_type(client.pause(world="arena"), PauseResponse)
    assert_type(next(client.watch("ann")), Event)
    table = client.query("Mana", where=[("Mana", "<", 5)])
    client.modify(table.ids, add={"Mana": table["Mana"] * 2})

    client.forecast("ann", step=0.5)
    client.walk("ann", (3, 4))
    client.walk(table.ids, [(3, 4.5), {"x": table.x}], speeds=2)
    client.spawn("mage", walk=[(3, 4), (0, 0)])
    client.query(near="ann", radius=5)

    client.step(delta="1s")  # type: ignore[arg-type]
    client.pause(planet="arena")  # type: ignore[call-arg]


async def awaiting(client: tickwell.AsyncClient) -> None:
    assert_type(await client.spawn("mage"), SpawnResponse)
    assert_type(await anext(client.query_pages()), tickwell.Table)

    client.step()  # type: ignore[unused-coroutine]
