"""What the blocking and the asyncio client share: their arguments, and their calls."""

import os
from collections.abc import Iterable
from types import ModuleType
from typing import ClassVar

from tickwell import _requests
from tickwell._arguments import Names, Time, as_timedelta, listed
from tickwell._connection import Connection, Settings
from tickwell._gatherer import Gatherer
from tickwell._methods import joined, paged, streamed, unary
from tickwell._request_ids import Lanes
from tickwell._requests import by_fields
from tickwell._table import Table
from tickwell._tls import Tls, credentials
from tickwell.v1 import apply_pb2 as batches
from tickwell.v1 import changes_pb2 as changes
from tickwell.v1 import cluster_pb2 as cluster
from tickwell.v1 import copies_pb2 as copies
from tickwell.v1 import transfer_pb2 as transfer
from tickwell.v1 import worlds_pb2 as worlds
from tickwell.v1.area_pb2 import WatchAreaResponse, WatchAreasResponse
from tickwell.v1.forecast_pb2 import ForecastResponse
from tickwell.v1.reads_pb2 import GetEntitiesResponse, QueryResponse
from tickwell.v1.reply_pb2 import Event
from tickwell.v1.survey_pb2 import SurveyRequest, SurveyResponse
from tickwell.v1.watch_pb2 import ListEventsResponse, WatchResponse


def _table(page: QueryResponse) -> Iterable[Table]:
    return [Table([page])]


def _events(message: WatchResponse | ListEventsResponse) -> Iterable[Event]:
    return message.events


def _scheduled(
    page: batches.ListScheduledResponse,
) -> Iterable[batches.ScheduleRequest]:
    return page.scheduled


def _watch_message(message: WatchResponse) -> Iterable[WatchResponse]:
    return [message]


def _area_message(message: WatchAreaResponse) -> Iterable[WatchAreaResponse]:
    return [message]


def _areas_message(message: WatchAreasResponse) -> Iterable[WatchAreasResponse]:
    return [message]


def _piece(
    message: copies.SnapshotResponse | copies.RecordResponse,
) -> Iterable[copies.FilePiece]:
    return [message.piece]


class BaseClient:
    _API: ClassVar[ModuleType]

    def __init__(
        self,
        address: Names | None = None,
        *,
        world: str | None = None,
        token: str | None = None,
        tls: Tls | None = None,
        timeout: Time = 60,
        retry_for: Time = 10,
    ) -> None:
        """Connects on the first call, and again after a lost connection.

        Args:
            address: HOST:PORT, or several of a cluster's nodes, in a list or with
                commas. By default $TICKWELL_SERVER, or else 127.0.0.1:7420.
            world: For calls that name none. By default $TICKWELL_WORLD, or `default`.
            token: By default $TICKWELL_TOKEN. Without `tls` it is sent in the clear.
            tls: Turns TLS on.
            timeout: For each call with its retries, but not for streams or `restore`.
            retry_for: How long to go on trying when the connection is lost. A change
                gets a request id, so it is applied once however often it is sent. A
                server that has never answered is not waited for.
        """
        settings = Settings(
            address=_address(address),
            world=_or_variable(world, "TICKWELL_WORLD"),
            token=_or_variable(token, "TICKWELL_TOKEN"),
            credentials=None if tls is None else credentials(tls),
            timeout=as_timedelta("timeout", timeout).total_seconds(),
            retry_for=as_timedelta("retry_for", retry_for).total_seconds(),
        )
        self._connection = Connection(settings, self._API)
        self._lanes = Lanes()
        self._gatherer = Gatherer()

    spawn = unary(_requests.spawn, changes.SpawnResponse)
    despawn = unary(_requests.despawn, changes.DespawnResponse)
    modify = unary(_requests.modify, changes.ModifyResponse)
    move = unary(_requests.move, changes.MoveResponse)
    walk = unary(_requests.walk, changes.WalkResponse)
    update_viewers = unary(_requests.update_viewers, changes.UpdateViewersResponse)
    pin_lod = unary(_requests.pin_lod, changes.PinLodResponse)
    forecast = unary(_requests.forecast, ForecastResponse)
    export_entities = unary(_requests.export_entities, transfer.ExportEntitiesResponse)
    import_entities = unary(_requests.import_entities, transfer.ImportEntitiesResponse)
    step = unary(_requests.step, worlds.StepResponse)
    fast_forward = unary(_requests.fast_forward, worlds.FastForwardResponse)
    schedule = unary(_requests.schedule, batches.ScheduleResponse)
    list_scheduled = paged(by_fields(batches.ListScheduledRequest), _scheduled)
    rewind = unary(_requests.rewind, worlds.RewindResponse)
    get_entities = unary(_requests.get_entities, GetEntitiesResponse)
    query = joined(_requests.query)
    query_pages = paged(_requests.query, _table)
    list_events = paged(_requests.list_events, _events)
    watch = streamed(_requests.watch, _events)
    watch_messages = streamed(_requests.watch, _watch_message)
    watch_area = streamed(_requests.watch_area, _area_message)
    watch_areas = streamed(_requests.watch_areas, _areas_message)

    apply = unary(by_fields(batches.ApplyRequest), batches.ApplyResponse)
    apply_each = unary(by_fields(batches.ApplyEachRequest), batches.ApplyEachResponse)
    pause = unary(by_fields(worlds.PauseRequest), worlds.PauseResponse)
    resume = unary(by_fields(worlds.ResumeRequest), worlds.ResumeResponse)
    set_clock = unary(by_fields(worlds.SetClockRequest), worlds.SetClockResponse)
    survey = unary(by_fields(SurveyRequest), SurveyResponse)
    create_world = unary(
        by_fields(worlds.CreateWorldRequest), worlds.CreateWorldResponse
    )
    update_config = unary(
        by_fields(worlds.UpdateConfigRequest), worlds.UpdateConfigResponse
    )
    delete_world = unary(
        by_fields(worlds.DeleteWorldRequest), worlds.DeleteWorldResponse
    )
    list_worlds = unary(by_fields(worlds.ListWorldsRequest), worlds.ListWorldsResponse)
    get_world = unary(by_fields(worlds.GetWorldRequest), worlds.GetWorldResponse)
    fork_world = unary(by_fields(copies.ForkWorldRequest), copies.ForkWorldResponse)
    snapshot = streamed(by_fields(copies.SnapshotRequest), _piece)
    record = streamed(by_fields(copies.RecordRequest), _piece)
    restore = unary(by_fields(copies.RestoreRequest), copies.RestoreResponse)
    list_nodes = unary(by_fields(cluster.ListNodesRequest), cluster.ListNodesResponse)
    migrate_world = unary(
        by_fields(cluster.MigrateWorldRequest), cluster.MigrateWorldResponse
    )


def _address(address: Names | None) -> str:
    if address is None or isinstance(address, str):
        return _or_variable(address, "TICKWELL_SERVER") or "127.0.0.1:7420"
    nodes = listed(address)
    if not all(isinstance(node, str) for node in nodes):
        raise TypeError(f"address: expected HOST:PORT, not {address!r}")
    return ",".join(nodes)


def _or_variable(value: str | None, variable: str) -> str:
    return os.environ.get(variable, "") if value is None else value
