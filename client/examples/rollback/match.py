"""Two peers in separate processes play a match over a link that delays and reorders.

Each runs the world in its own process, predicts the other's input, and rolls back when
it was wrong. At the end they must agree with each other, and with a server that plays
the same inputs, on the hash of every tick. It needs a server at $TICKWELL_SERVER.
"""

import multiprocessing
import random
import threading
import time
import uuid
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import tickwell

WORLD = Path(__file__).with_name("duel.yaml")
PLAYERS = ("ann", "bo")
TICKS = 180
MAX_PREDICTED = 16  # The world's rewind_ticks.
MAX_DELAY_SECONDS = 0.15


class Input(NamedTuple):
    """What a player holds down for one tick."""

    x: int = 0
    y: int = 0
    swings: bool = False


class Outcome(NamedTuple):
    inputs: dict[int, Input]
    hashes: dict[int, int]
    rollbacks: int
    recording: bytes


def schedule(client: tickwell.Client, tick: int, player: str, held: Input) -> None:
    """Two keys, so that a swing which its cooldown refuses does not stop the run."""
    run = {"entities": player, "waypoints": [(held.x, held.y)], "relative": True}
    swing: dict[str, Any] = {
        "entities": player,
        "require": [{"lacks_effect": "cooldown"}],
        "apply_effects": ["swinging", "cooldown"],
    }
    client.schedule(tick, f"{player}/run", [{"walk": run}])
    client.schedule(tick, f"{player}/swing", [{"modify": swing}] if held.swings else [])


class Peer:
    def __init__(self, player: str, link: Connection) -> None:
        self.player = player
        (self.other,) = set(PLAYERS) - {player}
        self.link = link
        self.world = tickwell.InProcessClient(WORLD)
        self.world.begin_recording()
        self.tick = 0
        self.own: dict[int, Input] = {0: Input()}
        self.heard: dict[int, Input] = {0: Input()}
        self.confirmed = 0  # It has heard all inputs up to this tick.
        self.played: dict[int, Input] = {}  # The other's, heard or predicted.
        self.hashes: dict[int, int] = {}
        self.rollbacks = 0

    def play(self) -> Outcome:
        joystick = random.Random(self.player)
        while min(self.tick, self.confirmed) < TICKS:
            self.listen()
            if self.tick < min(TICKS, self.confirmed + MAX_PREDICTED):
                self.press(joystick)
                self.step()
            time.sleep(1 / 60)
        recording = self.world.save_recording()
        return Outcome(self.own, self.hashes, self.rollbacks, recording)

    def press(self, joystick: random.Random) -> None:
        held = self.own[self.tick]
        if joystick.random() < 0.1:
            x, y = joystick.randint(-1, 1), joystick.randint(-1, 1)
            held = Input(x, y, swings=joystick.random() < 0.5)
        self.own[self.tick + 1] = held
        schedule(self.world, self.tick + 1, self.player, held)
        self.link.send((self.tick + 1, held))

    def step(self) -> None:
        """Without the other's input, it takes that to be as it was."""
        self.tick += 1
        held = self.heard.get(self.tick, self.played.get(self.tick - 1, Input()))
        self.played[self.tick] = held
        schedule(self.world, self.tick, self.other, held)
        self.hashes[self.tick] = self.world.step(with_hash=True).hash

    def listen(self) -> None:
        mispredicted = []
        while self.link.poll():
            tick, held = self.link.recv()
            self.heard[tick] = held
            if self.played.get(tick, held) != held:
                mispredicted.append(tick)
        while self.confirmed + 1 in self.heard:
            self.confirmed += 1
        if mispredicted:
            self.roll_back(min(mispredicted) - 1)

    def roll_back(self, tick: int) -> None:
        """Its own inputs wait again by themselves."""
        present, self.tick = self.tick, tick
        self.world.rewind(tick)
        while self.tick < present:
            self.step()
        self.rollbacks += 1


def play(player: str, link: Connection, results: Connection) -> None:
    results.send(Peer(player, link).play())


def carry(source: Connection, destination: Connection) -> None:
    """One way of the link. Each input has a delay of its own."""
    lock = threading.Lock()

    def deliver(message: object) -> None:
        with lock:
            destination.send(message)

    for _ in range(TICKS):
        delay = random.uniform(0, MAX_DELAY_SECONDS)
        threading.Timer(delay, deliver, [source.recv()]).start()


def play_match() -> list[Outcome]:
    processes = multiprocessing.get_context("spawn")
    links = [processes.Pipe() for _ in PLAYERS]
    results = []
    for player, (own, far), (_, other) in zip(PLAYERS, links, links[::-1], strict=True):
        result, sender = processes.Pipe(duplex=False)
        processes.Process(target=play, args=(player, own, sender), daemon=True).start()
        sender.close()
        threading.Thread(target=carry, args=(far, other), daemon=True).start()
        results.append(result)
    return [result.recv() for result in results]


def hashes_on_server(outcomes: list[Outcome]) -> dict[int, int]:
    """It gets all inputs ahead, and needs no rewind."""
    with tickwell.InProcessClient() as reader:
        config = reader.read_world_file(WORLD)
    config.rewind_ticks = 0
    with tickwell.Client(world=f"match-{uuid.uuid4()}") as server:
        server.create_world(config=config)
        ticks = range(1, TICKS + 1)
        for player, outcome in zip(PLAYERS, outcomes, strict=True):
            for tick in ticks:
                schedule(server, tick, player, outcome.inputs[tick])
        hashes = {tick: server.step(with_hash=True).hash for tick in ticks}
        server.delete_world()
        # This replays a peer's own match with its rollbacks, and checks every hash.
        assert server.restore(data=outcomes[0].recording).hash == hashes[TICKS]
        server.delete_world()
    return hashes


def main() -> None:
    ann, bo = outcomes = play_match()
    assert ann.hashes == bo.hashes == hashes_on_server(outcomes)
    print(f"ann rolled back {ann.rollbacks} times, and bo {bo.rollbacks}")
    print(f"both agree with the server on all {TICKS} ticks")


if __name__ == "__main__":
    main()
