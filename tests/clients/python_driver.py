"""The driver of the Python package: `python_driver.py blocking|asyncio`.

driver.py has the protocol. Both clients go through the same coroutines, which await a
result only if it comes from the one for asyncio.
"""

import asyncio
import inspect
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import tickwell

CLIENTS = {"blocking": tickwell.Client, "asyncio": tickwell.AsyncClient}
SNAPSHOT = []
GOLD = {"Gold": 1}


def answer(**fields):
    print(json.dumps(fields), flush=True)


async def result_of(result):
    return await result if inspect.isawaitable(result) else result


async def items_of(items):
    if inspect.isasyncgen(items):
        async for item in items:
            yield item
    else:
        for item in items:
            yield item


def events_of(reply):
    return [
        {"id": str(e.id), "key": e.key, "threshold": e.threshold, "entered": e.entered}
        for e in reply.events
    ]


def describe(entities):
    return [
        {"id": str(e.id), "key": e.key, "x": e.position[0], "values": e.values}
        for e in entities
    ]


def connect(address, token="", tls=None, **milliseconds):
    times = {
        name.removesuffix("_ms"): timedelta(milliseconds=value)
        for name, value in milliseconds.items()
    }
    tls = tls and tickwell.Tls(**tls)
    return CLIENTS[sys.argv[1]](address, world="", token=token, tls=tls, **times)


async def spawn(client, entity_config, keys, x):
    reply = await result_of(client.spawn(entity_config, keys=keys, x=x))
    answer(first_id=str(reply.first_id), sequence=str(reply.header.sequence))


async def modify(client, ids, keys, attribute, add):
    entities = [*map(int, ids), *keys]
    reply = await result_of(client.modify(entities, add={attribute: add}))
    answer(sequence=str(reply.header.sequence), events=events_of(reply))


async def burst(client, keys):
    async def earn(key):
        try:
            call = loop.run_in_executor(threads, lambda: client.modify(key, add=GOLD))
            return str((await result_of(await call)).header.sequence)
        except tickwell.Error as error:
            return f"{error.code}: {error}"

    loop = asyncio.get_running_loop()
    with ThreadPoolExecutor(len(keys)) as threads:
        answer(outcomes=await asyncio.gather(*map(earn, keys)))


async def each(client, keys):
    commands = ({"modify": {"keys": key, "add": GOLD}} for key in keys)
    transactions = [{"commands": [command]} for command in commands]
    reply = await result_of(client.apply_each(transactions=transactions))
    answer(codes=[result.code for result in reply.results])


async def walk(client, key, x, relative):
    waypoints = [(value, 0) for value in x]
    reply = await result_of(client.walk(key, waypoints, relative=relative))
    answer(sequence=str(reply.header.sequence))


async def follow(client, viewer, key):
    reply = await result_of(client.update_viewers(set={"name": viewer, "follow": key}))
    answer(sequence=str(reply.header.sequence))


async def step(client, frames, delta_ms):
    delta = timedelta(milliseconds=delta_ms)
    reply = await result_of(client.step(frames, delta=delta, with_hash=True))
    answer(
        tick=str(reply.header.tick),
        sequence=str(reply.header.sequence),
        hash=str(reply.hash),
        events=events_of(reply),
    )


async def query(client, page_size):
    pages = client.query_pages(
        projected=True, with_keys=True, with_positions=True, page_size=page_size
    )
    answer(pages=[describe(page) async for page in items_of(pages)])


async def watch(client, after_sequence=None):
    start = after_sequence and int(after_sequence)
    async for message in items_of(client.watch_messages(after_sequence=start)):
        answer(events=events_of(message))


async def mirror(client, **request):
    area = tickwell.AreaMirror()
    async for message in items_of(client.watch_area(**request)):
        if area.apply(message):
            entities = area.entities(area.header.time.ToTimedelta())
            answer(
                sequence=str(area.header.sequence),
                entities=describe(entities),
                vx=[entity.velocity[0] for entity in entities],
            )


async def mirrors(client, prefix, radius):
    areas = tickwell.AreaMirror()
    async for message in items_of(client.watch_areas(prefix, radius)):
        if areas.apply(message):
            keys = {v: [e.key for e in areas.entities_near(v)] for v in areas.viewers()}
            answer(sequence=str(areas.header.sequence), keys=keys)


async def snapshot(client):
    SNAPSHOT[:] = [piece.data async for piece in items_of(client.snapshot())]
    answer()


async def restore(client, world):
    reply = await result_of(client.restore(world=world, data=b"".join(SNAPSHOT)))
    answer(hash=str(reply.hash))


async def fork(client, **command):
    if child := os.fork():
        os.waitpid(child, 0)
        return
    try:
        asyncio.run(step(client, **command))
    except RuntimeError as error:
        answer(error={"code": "FAILED_PRECONDITION", "message": str(error)})
    finally:
        os._exit(0)


async def main():
    changes = (spawn, modify, burst, each, walk, follow, step, restore, fork)
    commands = (*changes, query, watch, mirror, mirrors, snapshot)
    operations = {function.__name__: function for function in commands}
    while line := await asyncio.to_thread(sys.stdin.buffer.readline):
        command = json.loads(line)
        if (name := command.pop("op")) == "connect":
            client = connect(**command)
            answer()
            continue
        try:
            await operations[name](client, **command)
        except tickwell.Error as error:
            answer(error={"code": error.code, "message": str(error)})


if __name__ == "__main__":
    asyncio.run(main())
