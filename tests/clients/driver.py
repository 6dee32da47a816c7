"""Drives a client in any language through its driver program.

A driver reads one JSON command a line from stdin, carries it out with its client's own
API, and writes one JSON answer a line to stdout. It exits when stdin ends. Every 64-bit
number (id, tick, sequence, hash) is a decimal string. A field with `?` may be absent,
and the client's default then applies.

    op       command                          answer
    connect  address, token?, timeout_ms?,    {}
             retry_for_ms?,
             tls?: {ca, certificate?, key?}
    spawn    entity_config, keys, x           {first_id, sequence}
    modify   ids, keys, attribute, add        {sequence, events: [EVENT]}
    burst    keys                             {outcomes: [sequence or "CODE: message"]}
    each     keys                             {codes}
    walk     key, x, relative                 {sequence}
    follow   viewer, key                      {sequence}
    step     frames, delta_ms                 {tick, sequence, hash, events: [EVENT]}
    query    page_size                        {pages: [[ENTITY]]}
    watch    after_sequence?                  {events: [EVENT]} for each message
    mirror   viewer, radius, leave_radius?    {sequence, entities: [ENTITY], vx} for
                                              each complete update
    mirrors  prefix, radius                   {sequence, keys: {VIEWER: [key]}} for
                                              each complete update
    snapshot                                  {}
    restore  world                            {hash}
    fork     frames, delta_ms                 as `step`

    EVENT    {id, key, threshold, entered}
    ENTITY   {id, key, x, values: {ATTRIBUTE: number}}

- `connect` comes first and once. It only makes the client. `address` is HOST:PORT, or
  several with commas, and `tls` holds the text of PEM files.
- `spawn` makes one entity for each key, and `x` has a coordinate for each.
- `modify` adds the number `add` to one attribute. One of `ids` and `keys` is empty.
- `burst` gives 1 Gold to each key with a `modify` of its own, all at the same time.
  `each` does so with one transaction each, in one `ApplyEach`.
- `walk` has one waypoint for each number in `x`. `follow` sets a viewer that follows.
- `step` asks for the hash.
- `query` is projected, has keys and positions, and follows the pages to the last.
- `watch` and the mirrors go on answering until they fail or are killed. `watch`
  answers for messages without events too. `mirror` lists the entities by ascending id,
  with the values and positions that the mirror gives for the time of the update's
  header. `vx` has the velocity of each along x.
- `snapshot` keeps the file in the driver, and `restore` makes a world of it.
- `fork` has a child process step with the same client, and answer. Node has no fork.
- A command that fails answers {error: {code, message}}, where `code` is the name of the
  gRPC status, such as NOT_FOUND.
"""

import json
import queue
import subprocess
import threading
from dataclasses import dataclass

# Only a test that fails ever waits this long.
PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Program:
    """How to start a driver, and whether its client calls the HTTP port."""

    command: list[str]
    uses_http: bool


class Refusal(Exception):
    """An error that the client reported."""

    def __init__(self, code, message):
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message


class Driver:
    """A running driver, with one client in it."""

    def __init__(self, program):
        self._process = subprocess.Popen(
            program.command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self._lines = queue.SimpleQueue()
        threading.Thread(target=self._read_lines, daemon=True).start()

    def close(self):
        self._process.kill()
        self._process.wait()

    def send(self, op, **fields):
        line = json.dumps({"op": op, **fields}, ensure_ascii=False)
        print(line, file=self._process.stdin, flush=True)

    def receive(self):
        try:
            line = self._lines.get(timeout=PATIENCE_SECONDS)
        except queue.Empty:
            raise TimeoutError("the driver does not answer") from None
        assert line is not None, f"the driver exited with {self._process.wait()}"
        answer = json.loads(line)
        if "error" in answer:
            raise Refusal(**answer["error"])
        return answer

    def call(self, op, **fields):
        self.send(op, **fields)
        return self.receive()

    def spawn(self, *keys, x=None, entity_config="troll"):
        x = x or [0] * len(keys)
        return self.call("spawn", entity_config=entity_config, keys=keys, x=x)

    def modify(self, entity, attribute, add):
        """Takes an entity's id as an int, or its key as a str."""
        ids, keys = ([str(entity)], []) if isinstance(entity, int) else ([], [entity])
        return self.call("modify", ids=ids, keys=keys, attribute=attribute, add=add)

    def walk(self, key, *x):
        return self.call("walk", key=key, x=x, relative=False)

    def step(self, frames=1, delta_ms=1000):
        return self.call("step", frames=frames, delta_ms=delta_ms)

    def step_in_child(self):
        return self.call("fork", frames=1, delta_ms=1000)

    def entities(self):
        pages = self.call("query", page_size=1000)["pages"]
        return [entity for page in pages for entity in page]

    def _read_lines(self):
        for line in self._process.stdout:
            self._lines.put(line)
        self._lines.put(None)
