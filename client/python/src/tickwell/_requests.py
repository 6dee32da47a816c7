"""The arguments of the calls, and the requests that they make.

The signature and docstring of each function become those of a method of both clients.
An argument that the docstring does not explain is the request's field of that name.
`locals()` hands all of a function's arguments to `build`, which converts them.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import ParamSpec, SupportsIndex, cast

from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message

from tickwell._arguments import (
    Column,
    Entities,
    Fields,
    Ids,
    Names,
    Test,
    Time,
    Waypoints,
    listed,
)
from tickwell._messages import build, center
from tickwell.v1.apply_pb2 import Command, ScheduleRequest
from tickwell.v1.area_pb2 import WatchAreaRequest, WatchAreasRequest
from tickwell.v1.changes_pb2 import (
    DespawnRequest,
    EffectApplication,
    EffectReduction,
    ModifyRequest,
    MoveRequest,
    PinLodRequest,
    SpawnRequest,
    UpdateViewersRequest,
    WalkRequest,
)
from tickwell.v1.forecast_pb2 import ForecastRequest
from tickwell.v1.reads_pb2 import GetEntitiesRequest, QueryRequest, Selector
from tickwell.v1.reply_pb2 import EventType
from tickwell.v1.transfer_pb2 import ExportEntitiesRequest, ImportEntitiesRequest
from tickwell.v1.types_pb2 import Lod, Route, Scatter, Viewer
from tickwell.v1.watch_pb2 import ListEventsRequest, WatchRequest
from tickwell.v1.worlds_pb2 import FastForwardRequest, RewindRequest, StepRequest

Effect = str | Fields | EffectApplication
Reduction = Fields | EffectReduction
Center = Sequence[float] | SupportsIndex | str

P = ParamSpec("P")


def by_fields(kind: Callable[P, Message]) -> Callable[P, Message]:
    """Takes the fields of a generated request by keyword, with that class's types."""

    def request(**fields: object) -> Message:
        return build(cast(type[Message], kind), fields)

    return cast(Callable[P, Message], functools.wraps(kind, updated=())(request))


def spawn(
    entity_config: str,
    count: int | None = None,
    *,
    keys: Names | None = None,
    attributes: Mapping[str, Column] | None = None,
    x: Column = (),
    y: Column = (),
    z: Column = (),
    scatter: Scatter | Fields | None = None,
    walk: Route | Fields | Waypoints | None = None,
    world: str = "",
    request_id: str = "",
) -> SpawnRequest:
    """Makes `count` entities: by default one for each key, or else one.

    Their ids count up from the reply's `first_id`. `walk` is a route to set out on at
    once: its waypoints, or a dict of `waypoints`, `speeds`, `loop` and `relative`.
    """
    return build(SpawnRequest, locals())


def despawn(
    entities: Entities | Selector | None = None,
    *,
    select: Selector | Fields | None = None,
    skip_missing: bool = False,
    world: str = "",
    request_id: str = "",
) -> DespawnRequest:
    """Removes entities."""
    return build(DespawnRequest, locals())


def modify(
    entities: Entities | Selector | None = None,
    *,
    select: Selector | Fields | None = None,
    set: Mapping[str, Column] | None = None,
    add: Mapping[str, Column] | None = None,
    apply_effects: Effect | Iterable[Effect] = (),
    remove_effects: Names = (),
    remove_sources: Names = (),
    reduce_effects: Reduction | Iterable[Reduction] = (),
    require: Iterable[Test] = (),
    return_attributes: Names = (),
    source: str = "",
    skip_missing: bool = False,
    world: str = "",
    request_id: str = "",
) -> ModifyRequest:
    """Sets and adds to attributes, and applies and removes effects.

    `set` and `add` give each attribute one value for all entities, or one for each.
    Unless every test in `require` holds, such as `("Mana", ">=", 30)`, nothing changes.
    A reduction is such as `{"name": "shield", "strength": 5}`, or has `instances`.
    """
    return build(ModifyRequest, locals())


def move(
    entities: Entities,
    *,
    x: Column = (),
    y: Column = (),
    z: Column = (),
    skip_missing: bool = False,
    world: str = "",
    request_id: str = "",
) -> MoveRequest:
    """Moves entities, and ends their routes. An axis that is left out stays."""
    return build(MoveRequest, locals())


def walk(
    entities: Entities | Selector | None = None,
    waypoints: Waypoints = (),
    *,
    select: Selector | Fields | None = None,
    speeds: Column = (),
    loop: bool = False,
    relative: bool = False,
    skip_missing: bool = False,
    world: str = "",
    request_id: str = "",
) -> WalkRequest:
    """Gives entities routes, which they walk by themselves. No waypoint stops them.

    A waypoint is (x, y) or (x, y, z). To send each entity its own way, give a dict of
    columns, such as `{"x": [1, 2], "y": 0}`. An axis that is left out stays as it was.
    """
    return build(WalkRequest, locals())


def pin_lod(
    entities: Entities | Selector | None = None,
    *,
    ids: Ids | None = None,
    keys: Names | None = None,
    select: Selector | Fields | None = None,
    lod: Lod | str | None = None,
    skip_missing: bool = False,
    world: str = "",
    request_id: str = "",
) -> PinLodRequest:
    """Holds entities in a tier. Without `lod` it lets them go."""
    return build(PinLodRequest, locals())


def update_viewers(
    *,
    set: Viewer | Fields | Iterable[Viewer | Fields] = (),
    remove: Names = (),
    world: str = "",
    request_id: str = "",
) -> UpdateViewersRequest:
    """Removes viewers, and then adds or moves others.

    In place of a `position`, a viewer may have an id or a key to `follow`.
    """
    return build(UpdateViewersRequest, locals())


def export_entities(
    entities: Entities | Selector | None = None,
    *,
    ids: Ids | None = None,
    keys: Names | None = None,
    select: Selector | Fields | None = None,
    despawn: bool = False,
    skip_missing: bool = False,
    world: str = "",
    request_id: str = "",
) -> ExportEntitiesRequest:
    """Gives entities as data that any world can import."""
    return build(ExportEntitiesRequest, locals())


def import_entities(
    data: bytes,
    *,
    elapsed: Time | Duration | None = None,
    accept_loss: bool = False,
    accept_clamping: bool = False,
    world: str = "",
    request_id: str = "",
) -> ImportEntitiesRequest:
    """Adds exported entities under new ids, after they have lived through `elapsed`."""
    return build(ImportEntitiesRequest, locals())


def step(
    frames: int = 1,
    *,
    delta: Time | None = None,
    with_hash: bool = False,
    world: str = "",
    request_id: str = "",
) -> StepRequest:
    """Runs frames. Each lasts `delta`, or by default as the world's tick rate says."""
    return build(StepRequest, locals())


def fast_forward(
    duration: Time, *, world: str = "", request_id: str = ""
) -> FastForwardRequest:
    """Lets that much time pass at once, on any clock and paused or not."""
    return build(FastForwardRequest, locals())


def schedule(
    tick: int,
    key: str,
    commands: Iterable[Fields | Command],
    *,
    world: str = "",
    request_id: str = "",
) -> ScheduleRequest:
    """Has the commands run, as one, just before the frame that makes that tick.

    They replace any for the same tick and key. An empty list only removes those.
    """
    return build(ScheduleRequest, locals())


def rewind(tick: int, *, world: str = "", request_id: str = "") -> RewindRequest:
    """Takes the world back to just after that tick's frame."""
    return build(RewindRequest, locals())


def get_entities(
    entities: Entities,
    *,
    projected: bool = False,
    skip_missing: bool = False,
    world: str = "",
) -> GetEntitiesRequest:
    """Reads all there is to know about some entities."""
    return build(GetEntitiesRequest, locals())


def query(
    attributes: Names | None = None,
    *,
    entities: Entities | None = None,
    entity_configs: Names = (),
    where: Iterable[Test] = (),
    near: Center | None = None,
    radius: float | None = None,
    lods: Iterable[Lod | str] = (),
    order_by: str | None = None,
    descending: bool = False,
    projected: bool = False,
    with_keys: bool = False,
    with_positions: bool = False,
    with_lods: bool = False,
    page_size: int | None = None,
    world: str = "",
) -> QueryRequest:
    """Reads the attributes, by default all, of the entities that pass every filter.

    `where` has tests such as `("Health", "<", 30)`. `near` is (x, y), (x, y, z), an id
    or a key. With `order_by`, there are only the first `page_size` entities.
    """
    fields = dict(locals())
    del fields["radius"], fields["descending"]
    fields["near"] = _sphere(near, radius)
    fields["order_by"] = _order(order_by, descending)
    if attributes is not None:
        fields["attributes"] = listed(attributes)
        fields["without_attributes"] = not fields["attributes"]
    return build(QueryRequest, fields)


def _sphere(near: Center | None, radius: float | None) -> Fields | None:
    if (near is None) != (radius is None):
        raise ValueError("near, radius: give both or neither")
    return None if near is None else {**center(near, "near"), "radius": radius}


def _order(attribute: str | None, descending: bool) -> Fields | None:
    if attribute is not None:
        return {"attribute": attribute, "descending": descending}
    if descending:
        raise ValueError("descending: it needs order_by")
    return None


def forecast(
    entities: Entities | None = None,
    *,
    ids: Ids | None = None,
    keys: Names | None = None,
    attributes: Names = (),
    step: Time | Duration | None = None,
    steps: int | None = None,
    types: Iterable[EventType | str] = (),
    skip_missing: bool = False,
    world: str = "",
) -> ForecastRequest:
    """Gives what `steps` steps would make of some entities, and changes nothing."""
    return build(ForecastRequest, locals())


def watch(
    entities: Entities | None = None,
    *,
    after_sequence: int | None = None,
    cursor: str | None = None,
    types: Iterable[EventType | str] = (),
    thresholds: Names = (),
    effects: Names = (),
    entity_configs: Names = (),
    with_state: bool = False,
    allow_gaps: bool = False,
    progress_interval: Time | None = None,
    world: str = "",
) -> WatchRequest:
    """Follows what happens, and resumes without a gap or a repeat after a break.

    It starts when it is first iterated. To miss nothing since some reply, give that
    reply's `header.sequence` as `after_sequence`.
    """
    return build(WatchRequest, locals())


def list_events(
    entities: Entities | None = None,
    *,
    types: Iterable[EventType | str] = (),
    thresholds: Names = (),
    effects: Names = (),
    entity_configs: Names = (),
    page_size: int | None = None,
    world: str = "",
) -> ListEventsRequest:
    """Goes back through the events that the world keeps, newest first."""
    return build(ListEventsRequest, locals())


def watch_area(
    viewer: str,
    radius: float,
    *,
    leave_radius: float | None = None,
    attributes: Names = (),
    entity_configs: Names = (),
    with_effects: bool = False,
    with_thresholds: bool = False,
    interval: Time | None = None,
    progress_interval: Time | None = None,
    world: str = "",
) -> WatchAreaRequest:
    """Follows what is near a viewer. Give each message to an `AreaMirror`.

    After a break it starts again with a message that has `reset`, so the mirror stays
    right.
    """
    return build(WatchAreaRequest, locals())


def watch_areas(
    viewer_prefix: str,
    radius: float,
    *,
    leave_radius: float | None = None,
    attributes: Names = (),
    entity_configs: Names = (),
    with_effects: bool = False,
    with_thresholds: bool = False,
    interval: Time | None = None,
    progress_interval: Time | None = None,
    world: str = "",
) -> WatchAreasRequest:
    """As `watch_area`, for all viewers whose names start so, as they come and go."""
    return build(WatchAreasRequest, locals())
