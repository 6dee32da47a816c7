"""Builds a request from Python's own values, by the same rules at every depth.

Protobuf's constructors would split a str into letters, keep only the last member of a
oneof, and not say which argument was wrong. All that needs the world to judge is left
to the server. `path` is always how an error names the value at hand.
"""

from collections.abc import Iterable, Mapping, MutableMapping, MutableSequence
from numbers import Real
from typing import Any, SupportsIndex, TypeVar, cast

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message

from tickwell._arguments import Fields, as_timedelta, listed
from tickwell.v1.changes_pb2 import EffectApplication
from tickwell.v1.config_pb2 import ActionEffect
from tickwell.v1.reads_pb2 import Selector
from tickwell.v1.types_pb2 import (
    AttributeColumn,
    AttributeTest,
    Position,
    Positions,
    Route,
)

M = TypeVar("M", bound=Message)

_TARGETS = ("entities", "ids", "keys", "select")
_AXES = ("x", "y", "z")
_COMPARISONS = {
    "<": "below",
    "<=": "at_most",
    "==": "equals",
    "!=": "not_equals",
    ">=": "at_least",
    ">": "above",
}
_INTEGER_BITS = {FieldDescriptor.TYPE_UINT32: 32, FieldDescriptor.TYPE_UINT64: 64}

# The server takes 0 in these fields for "not given".
_NEVER_ZERO = ("count", "frames", "steps", "page_size", "entity", "follow")

# The fields that name one entity by id, each with the field that does so by key.
_KEY_FIELDS = {("Sphere", "entity"): "key", ("Viewer", "follow"): "follow_key"}

# The server cannot tell an empty list from none. So in each of these groups of fields,
# lists that are all empty would mean every entity, or for a spawn one without a key.
# Likewise an empty key would put a sphere or a viewer at the origin.
_ENTITIES = ("ids", "keys")
_NEVER_EMPTY: dict[str, list[tuple[str, ...]]] = {
    "ListEventsRequest": [_ENTITIES],
    "QueryRequest": [_ENTITIES],
    "Selector": [_ENTITIES, ("entity_configs",), ("lods",)],
    "SpawnRequest": [("keys",)],
    "Sphere": [("entity", "key")],
    "Viewer": [("follow", "follow_key")],
    "WatchRequest": [_ENTITIES],
}


def build(kind: type[M], fields: Fields) -> M:
    """A field that is None stays unset."""
    message = kind()
    _fill(message, fields, "")
    # Only a filter may name no entities. Elsewhere None would make the call do nothing.
    needs_entities = "entities" in fields and kind.__name__ not in _NEVER_EMPTY
    if needs_entities and all(fields.get(name) is None for name in _TARGETS):
        raise TypeError("entities: expected an int id or a str key, not None")
    return message


def _fill(message: Message, fields: Fields, prefix: str) -> None:
    given = {name: value for name, value in fields.items() if value is not None}
    for name, value in given.items():
        _set_argument(message, name, value, given, prefix)
    _refuse_empty_lists(message, given, prefix)


def _refuse_empty_lists(message: Message, given: Fields, prefix: str) -> None:
    for group in _NEVER_EMPTY.get(message.DESCRIPTOR.name, ()):
        names = ("entities", *group) if group == _ENTITIES else group
        name = next((name for name in names if name in given), None)
        if name and not any(getattr(message, field) for field in group):
            raise ValueError(
                f"{prefix}{name}: it is empty, which the server would take for leaving "
                "it out; skip the call, or do leave it out"
            )


def _set_argument(
    message: Message, name: str, value: object, given: Fields, prefix: str
) -> None:
    """Sets a field, or those that the short forms `entities` and `x` stand for."""
    known, path = message.DESCRIPTOR.fields_by_name, f"{prefix}{name}"
    key_field = _KEY_FIELDS.get((message.DESCRIPTOR.name, name))
    if key_field and isinstance(value, str):
        _refuse_rivals(path, given, key_field)
        _set_field(message, key_field, value, path)
    elif name in known:
        _set_field(message, name, value, path)
    elif name == "entities" and "ids" in known:
        _refuse_rivals(path, given, "ids", "keys", "select")
        _set_entities(message, value, path)
    elif name in _AXES and "positions" in known:
        _refuse_rivals(path, given, "positions")
        _set_axis(message, name, value, path)
    else:
        kind, names = message.DESCRIPTOR.name, ", ".join(known) or "none"
        raise TypeError(f"{path}: there is no such field; {kind} has {names}")


def _refuse_rivals(path: str, given: Fields, *rivals: str) -> None:
    for rival in rivals:
        if rival in given:
            raise ValueError(f"{path}: it cannot go with {rival}; give only one")


def _set_entities(request: Any, entities: object, path: str) -> None:  # noqa: ANN401
    if isinstance(entities, Selector) and hasattr(request, "select"):
        _set_field(request, "select", entities, path)
        return
    ids: list[int] = []
    keys: list[str] = []
    for item in listed(entities):
        if isinstance(item, str):
            keys.append(item)
        elif not _is_integer(item):
            raise TypeError(f"{path}: expected an int id or a str key, not {item!r}")
        elif keys:
            # The server puts the rows of ids first, so columns would get out of line.
            raise ValueError(f"{path}: {item!r} follows a key; put the ids first")
        else:
            ids.append(_in_range(item, 0, 64, path))
    request.ids.extend(ids)
    request.keys.extend(keys)


def _set_axis(request: Any, axis: str, column: object, path: str) -> None:  # noqa: ANN401
    if values := _numbers(column, path):
        getattr(request.positions, axis).extend(values)


def _set_field(message: Message, name: str, value: object, path: str) -> None:
    field = cast(FieldDescriptor, message.DESCRIPTOR.fields_by_name[name])
    oneof = field.containing_oneof
    if oneof and (rival := message.WhichOneof(oneof.name)):
        raise ValueError(f"{path}: it cannot go with {rival}; give only one")
    target = getattr(message, name)
    if isinstance(target, MutableMapping):
        _fill_map(target, field, value, path)
    elif isinstance(target, Message):
        target.SetInParent()
        _fill_message(target, value, path)
    elif not isinstance(target, MutableSequence):
        setattr(message, name, _scalar(field, value, path))
    elif field.message_type:
        _add_messages(target, field, value, path)
    elif field.type == FieldDescriptor.TYPE_DOUBLE:
        target.extend(_numbers(value, path))
    else:
        target.extend([_scalar(field, item, path) for item in listed(value)])


def _fill_map(
    target: MutableMapping[Any, Any], field: FieldDescriptor, value: object, path: str
) -> None:
    if not isinstance(value, Mapping):
        raise TypeError(f"{path}: expected a dict, not {value!r}")
    assert field.message_type
    key_field, item_field = field.message_type.fields
    for key, item in value.items():
        checked = _scalar(item_field, item, f"{path}[{key!r}]")
        target[_scalar(key_field, key, path)] = checked


def _add_messages(
    target: Any,  # noqa: ANN401
    field: FieldDescriptor,
    value: object,
    path: str,
) -> None:
    if not isinstance(value, Mapping):
        for index, item in enumerate(_items(field, value)):
            _fill_message(target.add(), item, f"{path}[{index}]")
    elif field.message_type is AttributeColumn.DESCRIPTOR:
        for name, column in value.items():
            target.add(attribute=name, values=_numbers(column, f"{path}[{name!r}]"))
    else:
        _fill_message(target.add(), value, path)


def _items(field: FieldDescriptor, value: object) -> list[Any]:
    items = listed(value)
    # A single waypoint, such as (3, 4), is iterable too.
    starts_with_number = bool(items) and isinstance(items[0], Real)
    is_point = field.message_type is Positions.DESCRIPTOR and starts_with_number
    return [items] if is_point else items


def _fill_message(message: Message, value: object, path: str) -> None:
    match message, value:
        case _, Message() if value.DESCRIPTOR is message.DESCRIPTOR:
            message.MergeFrom(value)
        case _, Mapping():
            _fill(message, value, f"{path}.")
        case Duration(), _:
            message.FromTimedelta(as_timedelta(path, value))
        case EffectApplication() | ActionEffect(), str():
            message.name = value
        case Route(), _:
            _fill(message, {"waypoints": value}, f"{path}.")
        case Positions(), Position(x=x, y=y, z=z):
            _fill(message, {"x": x, "y": y, "z": z}, f"{path}.")
        case Position() | Positions(), _:
            _fill(message, _point(value, path), f"{path}.")
        case AttributeTest(), _:
            _fill(message, _test(value, path), f"{path}.")
        case _:
            kind = message.DESCRIPTOR.name
            raise TypeError(f"{path}: expected a dict or {kind}, not {value!r}")


def _point(value: object, path: str) -> Fields:
    coordinates = _numbers(value, path)
    if len(coordinates) not in (2, 3):
        raise ValueError(f"{path}: expected (x, y) or (x, y, z), not {value!r}")
    return dict(zip(_AXES, coordinates, strict=False))


def center(value: object, path: str) -> Fields:
    """The fields of a sphere around an id, a key or a position."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return {"entity": value}
    return {"center": _point(value, path)}


def _test(value: object, path: str) -> Fields:
    match value:
        case (str(attribute), str(sign), Real() as limit) if sign in _COMPARISONS:
            return {"attribute": attribute, _COMPARISONS[sign]: limit}
    raise ValueError(
        f"{path}: expected a test such as ('Health', '<', 30), "
        f"with <, <=, ==, !=, >= or >, in a list, not {value!r}"
    )


def _numbers(column: object, path: str) -> list[float]:
    values = listed(column)
    # A column can be long, so each type is checked only once.
    for kind in set(map(type, values)):
        if not issubclass(kind, Real):
            raise TypeError(f"{path}: expected numbers, not {kind.__name__}")
    return values


def _scalar(field: FieldDescriptor, value: Any, path: str) -> object:  # noqa: ANN401
    if field.enum_type:
        return _enum(field, value, path)
    if bits := _INTEGER_BITS.get(field.type):
        _expect(_is_integer(value), "an int", value, path)
        return _in_range(value, 1 if field.name in _NEVER_ZERO else 0, bits, path)
    match field.type:
        case FieldDescriptor.TYPE_STRING:
            _expect(isinstance(value, str), "a str", value, path)
        case FieldDescriptor.TYPE_BYTES:
            _expect(isinstance(value, bytes), "bytes", value, path)
        case FieldDescriptor.TYPE_BOOL:
            _expect(value in (False, True), "True or False", value, path)
            return bool(value)
        case _:
            _expect(isinstance(value, Real), "a number", value, path)
    return value


def _enum(field: FieldDescriptor, value: Any, path: str) -> object:  # noqa: ANN401
    assert field.enum_type
    if _is_integer(value):
        # The server judges the number, since a later one may know more of them.
        return _in_range(value, 0, 31, path)
    known = field.enum_type.values_by_name
    is_known = isinstance(value, str) and value in known
    _expect(is_known, f"one of {', '.join(known)}", value, path)
    return known[value].number


def _is_integer(value: object) -> bool:
    return hasattr(value, "__index__") and not isinstance(value, bool)


def _in_range(value: SupportsIndex, least: int, bits: int, path: str) -> int:
    number = value.__index__()
    if number < least or number >> bits:
        raise ValueError(f"{path}: expected {least} to {2**bits - 1}, not {number}")
    return number


def _expect(holds: bool, expected: str, value: object, path: str) -> None:
    if not holds:
        raise TypeError(f"{path}: expected {expected}, not {value!r}")
