"""Writes the JSON Schemas of world files and scenarios, from the .proto files.

Usage: json_schema.py DESCRIPTOR_SET FOLDER

A schema allows the spellings that the docs use. The reader of files takes a few more,
such as keys in any letter case.
"""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2
from google.protobuf.descriptor_pb2 import DescriptorProto, EnumDescriptorProto
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field

Schema = dict[str, Any]

PACKAGE = ".tickwell.v1."
ROOTS = {"world.json": "WorldConfig", "scenario.json": "Scenario"}
# These may be written as just their name.
SHORT_FORMS = {"EffectApplication", "ActionEffect", "ActiveEffect"}

# YAML 1.2 reads a number such as 1_000 as text.
NUMBER: Schema = {"type": ["number", "string"], "pattern": r"^[-+]?[0-9][0-9_.]*$"}
COUNT: Schema = {"type": ["integer", "string"], "minimum": 0, "pattern": r"^[0-9_]+$"}
DURATION: Schema = {
    "type": ["number", "string"],
    "pattern": r"^-?\s*([0-9_.]+\s*[A-Za-zµ]*\s*)+$",
    "examples": ["500ms", "5s", "1h30m"],
}
SCALARS: dict[int, Schema] = {
    Field.TYPE_DOUBLE: NUMBER,
    Field.TYPE_UINT32: COUNT,
    Field.TYPE_UINT64: COUNT,
    Field.TYPE_BOOL: {"type": "boolean"},
    Field.TYPE_STRING: {"type": ["string", "number"]},
}


def either(*schemas: Schema) -> Schema:
    return {"anyOf": list(schemas)}


def by_name(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": value}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def enum_schema(enum: EnumDescriptorProto) -> Schema:
    prefix = enum.value[0].name.removesuffix("UNSPECIFIED")
    names = [value.name for value in enum.value[1:]]
    return {"enum": [name.removeprefix(prefix).lower() for name in names] + names}


class Api:
    """The messages and enums of the .proto files, with their comments."""

    def __init__(self, files: Iterable[descriptor_pb2.FileDescriptorProto]) -> None:
        self.messages: dict[str, DescriptorProto] = {}
        self.enums: dict[str, EnumDescriptorProto] = {}
        self.comments: dict[tuple[str, str], str] = {}
        for file in files:
            self.messages |= {message.name: message for message in file.message_type}
            self.enums |= {enum.name: enum for enum in file.enum_type}
            for location in file.source_code_info.location:
                comment = " ".join(location.leading_comments.split())
                # A path lists field numbers of descriptor.proto, each with an index.
                match list(location.path):
                    case [4, message_index, 2, field_index]:
                        message = file.message_type[message_index]
                        field = message.field[field_index]
                        self.comments[message.name, field.name] = comment


class SchemaWriter:
    def __init__(self, api: Api) -> None:
        self.api = api
        self.definitions: dict[str, Schema] = {}

    def document(self, root: str) -> Schema:
        return {
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": f"Tickwell {root}",
            **self.message(self.api.messages[root]),
            "definitions": self.definitions,
        }

    def message(self, message: DescriptorProto) -> Schema:
        return {
            "type": ["object", "null"],
            "properties": {
                field.name: {
                    "description": self.api.comments[message.name, field.name],
                    **self.field(message, field),
                }
                for field in message.field
            },
            "patternProperties": {r"^(x-.*|\$schema)$": True},
            "additionalProperties": False,
        }

    def field(self, message: DescriptorProto, field: Field) -> Schema:
        name = field.type_name.removeprefix(PACKAGE)
        for entry in message.nested_type:
            if name == f"{message.name}.{entry.name}":
                return by_name(self.value(entry.field[1]))
        value = self.value(field)
        if field.label != Field.LABEL_REPEATED:
            # Beside a $ref, draft 7 would ignore the description.
            return {"allOf": [value]} if "$ref" in value else value
        if name == "AttributeColumn":
            return either(list_of(value), by_name(either(NUMBER, list_of(NUMBER))))
        if name in SHORT_FORMS:
            return either(list_of(value), {"type": "string"})
        if field.type == Field.TYPE_MESSAGE:
            return list_of(value)
        return either(list_of(value), value)

    def value(self, field: Field) -> Schema:
        name = field.type_name.removeprefix(PACKAGE)
        if name == ".google.protobuf.Duration":
            return DURATION
        if field.type == Field.TYPE_ENUM:
            return enum_schema(self.api.enums[name])
        if field.type != Field.TYPE_MESSAGE:
            return SCALARS[field.type]
        if name not in self.definitions:
            self.definitions[name] = {}  # A command can hold commands.
            self.definitions[name] = self.message(self.api.messages[name])
        reference = {"$ref": f"#/definitions/{name}"}
        if name in SHORT_FORMS:
            return either(reference, {"type": "string"})
        return reference


def main(descriptor_set: Path, folder: Path) -> None:
    files = descriptor_pb2.FileDescriptorSet.FromString(descriptor_set.read_bytes())
    api = Api(files.file)
    for file_name, root in ROOTS.items():
        text = json.dumps(SchemaWriter(api).document(root), indent=1)
        (folder / file_name).write_text(text + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
