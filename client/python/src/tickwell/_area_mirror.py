"""A local copy of what is near a viewer, or near many."""

import threading
from dataclasses import dataclass, field
from datetime import timedelta
from time import monotonic

from tickwell._arguments import Time, as_timedelta
from tickwell._table import find_attribute
from tickwell.v1.area_pb2 import AreaState, WatchAreaResponse, WatchAreasResponse
from tickwell.v1.reads_pb2 import ActiveEffect
from tickwell.v1.reply_pb2 import ResponseHeader
from tickwell.v1.types_pb2 import Positions

_Point = tuple[float, float, float]


@dataclass(frozen=True, kw_only=True)
class AreaEffect:
    """One instance of an effect on an `AreaEntity`."""

    name: str
    strength: float
    time_left: timedelta | None
    """None if it lasts until it is removed."""
    source: str
    dormant: bool


@dataclass(frozen=True, kw_only=True)
class AreaEntity:
    """One entity of an `AreaMirror`, at one moment."""

    id: int
    key: str
    entity_config: str
    position: tuple[float, float, float]
    velocity: tuple[float, float, float]
    """The change of each coordinate per second."""
    values: dict[str, float]
    effects: tuple[AreaEffect, ...] = ()
    """Empty unless the area has `with_effects`."""
    thresholds: tuple[str, ...] = ()
    """Those that hold. Empty unless the area has `with_thresholds`."""


@dataclass
class _Row:
    key: str
    entity_config: str
    position: _Point = (0, 0, 0)
    velocity: _Point = (0, 0, 0)
    time: timedelta = timedelta()
    values: dict[str, float] = field(default_factory=dict)
    rates: dict[str, float] = field(default_factory=dict)
    state: AreaState = field(default_factory=AreaState)

    def value_at(self, attribute: str, time: timedelta) -> float:
        seconds = (time - self.time).total_seconds()
        return self.values[attribute] + self.rates[attribute] * seconds

    def position_at(self, time: timedelta) -> _Point:
        seconds = (time - self.time).total_seconds()
        (x, y, z), (vx, vy, vz) = self.position, self.velocity
        return x + vx * seconds, y + vy * seconds, z + vz * seconds

    def effect_at(self, sent: ActiveEffect, time: timedelta) -> AreaEffect:
        age = timedelta() if self.state.frozen else time - self.time
        left = max(sent.time_left.ToTimedelta() - age, timedelta())
        return AreaEffect(
            name=sent.name,
            strength=sent.strength,
            time_left=left if sent.HasField("time_left") else None,
            source=sent.source,
            dormant=sent.dormant,
        )

    def entity_at(self, id: int, time: timedelta) -> AreaEntity:
        return AreaEntity(
            id=id,
            key=self.key,
            entity_config=self.entity_config,
            position=self.position_at(time),
            velocity=self.velocity,
            values={name: self.value_at(name, time) for name in self.values},
            effects=tuple(self.effect_at(sent, time) for sent in self.state.effects),
            thresholds=tuple(self.state.thresholds),
        )


def _point_at(columns: Positions, row: int) -> _Point:
    # The columns of velocities are empty when all of them are 0.
    x, y, z = (axis[row] if axis else 0.0 for axis in (columns.x, columns.y, columns.z))
    return x, y, z


class AreaMirror:
    """Holds what is near a viewer, and extrapolates its values and positions.

    Threads may share it. Times are world time, and by default `now()`.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._incomplete: list[WatchAreasResponse] = []
        self._ids_by_viewer: dict[str, set[int]] = {}
        self._rows: dict[int, _Row] = {}
        self._ids_by_key: dict[str, int] = {}
        self._header: ResponseHeader | None = None
        self._received_at = 0.0
        self._time_scale = 0.0

    def apply(self, message: WatchAreaResponse | WatchAreasResponse) -> bool:
        """Takes the next message of `watch_area` or of `watch_areas`.

        Returns whether it ends an update. That shows only when all of it has come.
        """
        if isinstance(message, WatchAreaResponse):
            message = WatchAreasResponse(entities=message)
        entities = message.entities
        with self._lock:
            if entities.reset:
                self._incomplete.clear()
            self._incomplete.append(message)
            if not entities.complete:
                return False
            for part in self._incomplete:
                self._take_membership(part.entities)
                self._take_rows(part.entities)
                self._take_viewers(part)
            self._incomplete.clear()
            self._header = entities.header
            self._received_at = monotonic()
            self._time_scale = entities.time_scale
            return True

    @property
    def header(self) -> ResponseHeader | None:
        """Of the last update. None until the first has come."""
        return self._header

    def now(self) -> timedelta:
        """The time of the last update, and what a real-time world has added since.

        Under a manual clock a step that changes no row sends nothing, so pass the time
        of its reply to `value`, `position` and `entities`.
        """
        with self._lock:
            if self._header is None:
                return timedelta()
            seconds = (monotonic() - self._received_at) * self._time_scale
            then: timedelta = self._header.time.ToTimedelta()
            return then + timedelta(seconds=seconds)

    def value(
        self, entity: int | str, attribute: str, time: Time | None = None
    ) -> float | None:
        """None if the entity is not in the area, or the attribute is not watched.

        A value that reaches a bound overshoots it until the row which says so has come.
        """
        with self._lock:
            row = self._find(entity)
            if row is None or not (name := find_attribute(row.values, attribute)):
                return None
            return row.value_at(name, self._time_or_now(time))

    def position(
        self, entity: int | str, time: Time | None = None
    ) -> tuple[float, float, float] | None:
        """None if the entity is not in the area.

        A walker overshoots a waypoint until the row which says so has come.
        """
        with self._lock:
            row = self._find(entity)
            return None if row is None else row.position_at(self._time_or_now(time))

    def entities(self, time: Time | None = None) -> list[AreaEntity]:
        """All that are in the area, by ascending id."""
        with self._lock:
            moment = self._time_or_now(time)
            return [self._rows[id].entity_at(id, moment) for id in sorted(self._rows)]

    def viewers(self) -> list[str]:
        """Those of `watch_areas`. The methods above serve all their areas together."""
        with self._lock:
            return sorted(self._ids_by_viewer)

    def ids_near(self, viewer: str) -> list[int]:
        """Those in one viewer's area, ascending. Empty if there is no such viewer."""
        with self._lock:
            return sorted(self._ids_by_viewer.get(viewer, ()))

    def entities_near(self, viewer: str, time: Time | None = None) -> list[AreaEntity]:
        """The entities that have those ids."""
        with self._lock:
            moment = self._time_or_now(time)
            return [
                self._rows[id].entity_at(id, moment) for id in self.ids_near(viewer)
            ]

    def _find(self, entity: int | str) -> _Row | None:
        id = self._ids_by_key.get(entity, 0) if isinstance(entity, str) else entity
        return self._rows.get(id)

    def _time_or_now(self, time: Time | None) -> timedelta:
        return self.now() if time is None else as_timedelta("time", time)

    def _take_membership(self, message: WatchAreaResponse) -> None:
        if message.reset:
            self._rows.clear()
            self._ids_by_key.clear()
            self._ids_by_viewer.clear()
        for id in message.left:
            row = self._rows.pop(id, None)
            # An earlier part of the update may have given its key to a newcomer.
            if row and self._ids_by_key.get(row.key) == id:
                del self._ids_by_key[row.key]
        for arrival in message.entered:
            self._rows[arrival.id] = _Row(arrival.key, arrival.entity_config)
            if arrival.key:
                self._ids_by_key[arrival.key] = arrival.id

    def _take_viewers(self, message: WatchAreasResponse) -> None:
        for update in message.viewers:
            ids = self._ids_by_viewer.setdefault(update.viewer, set())
            ids.difference_update(update.left)
            ids.update(update.entered)
            if update.gone:
                del self._ids_by_viewer[update.viewer]

    def _take_rows(self, message: WatchAreaResponse) -> None:
        time = message.header.time.ToTimedelta()
        for i, id in enumerate(message.ids):
            row = self._rows[id]
            row.position = _point_at(message.positions, i)
            row.velocity = _point_at(message.velocities, i)
            row.time = time
            row.values = {c.attribute: c.values[i] for c in message.columns}
            row.rates = {c.attribute: c.values[i] for c in message.rates}
            if message.states:
                row.state = message.states[i]
