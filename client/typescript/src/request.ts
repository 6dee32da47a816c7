// Turns an `Input` into a message. It goes by the descriptors, so a new field needs no code here.
import {
  create,
  type DescField,
  type DescMessage,
  isMessage,
  type MessageShape,
  ScalarType,
} from "@bufbuild/protobuf";
import { DurationSchema } from "@bufbuild/protobuf/wkt";
import { checkNoSilentDefaults } from "./defaults.js";
import { toDuration } from "./duration.js";
import { invalid, unexpected } from "./errors.js";
import { EffectApplicationSchema } from "./generated/tickwell/v1/changes_pb.js";
import { ActionEffectSchema } from "./generated/tickwell/v1/config_pb.js";
import {
  AttributeColumnSchema,
  PositionSchema,
  PositionsSchema,
} from "./generated/tickwell/v1/types_pb.js";
import { toEnum, toScalar } from "./scalars.js";

type Fields = Record<string, unknown>;
type Oneof = { case?: string; value?: unknown };

/** The result is a copy, so what the caller does to `input` cannot make a retry differ. */
export function toRequest<Schema extends DescMessage>(
  schema: Schema,
  input: unknown,
): MessageShape<Schema> {
  return toMessage(schema, input, schema.name) as MessageShape<Schema>;
}

function toMessage(schema: DescMessage, input: unknown, path: string): unknown {
  if (schema === DurationSchema) return toDuration(input, path);
  const isEffect = schema === EffectApplicationSchema || schema === ActionEffectSchema;
  if (isEffect && typeof input === "string") return fromFields(schema, { name: input }, path);
  if (schema === PositionsSchema && isMessage(input, PositionSchema)) {
    return fromFields(schema, { x: input.x, y: input.y, z: input.z }, path);
  }
  if (isMessage(input, schema)) return copyMessage(schema, input, path);
  if (!isPlainObject(input)) throw unexpected(path, `the fields of ${schema.name}`, input);
  const message = fromFields(schema, input, path);
  checkNoSilentDefaults(schema, input, message, path);
  return message;
}

// It is checked too, since it may be the spread of a message with some fields replaced.
function copyMessage(schema: DescMessage, message: Fields, path: string): Fields {
  const { $typeName: _, $unknown, ...fields } = message;
  for (const { localName } of schema.oneofs) {
    const member = fields[localName] as Oneof | undefined;
    delete fields[localName];
    if (member?.case) fields[member.case] ??= member.value;
  }
  // A config from a later server may have fields that this library does not know.
  return { ...fromFields(schema, fields, path), $unknown };
}

function fromFields(schema: DescMessage, fields: Fields, path: string): Fields {
  const message: Fields = create(schema);
  for (const [name, value] of Object.entries(fields)) {
    const field = findField(schema, name, path);
    if (value !== undefined) setField(message, field, value, `${path}.${name}`);
  }
  return message;
}

// Ignoring a misspelt filter would widen a change to entities that it was not meant for.
function findField(schema: DescMessage, name: string, path: string): DescField {
  const field = schema.fields.find(({ localName }) => localName === name);
  if (field) return field;
  const names = schema.fields.map(({ localName }) => localName).join(", ");
  throw invalid(`${path}.${name}`, `there is no such field; ${schema.name} has ${names || "none"}`);
}

function setField(message: Fields, field: DescField, input: unknown, path: string): void {
  const value = toField(field, input, path);
  if (!field.oneof) {
    message[field.localName] = value;
    return;
  }
  const rival = (message[field.oneof.localName] as Oneof).case;
  if (rival) throw invalid(path, `it cannot go with ${rival}; give only one of them`);
  message[field.oneof.localName] = { case: field.localName, value };
}

function toField(field: DescField, input: unknown, path: string): unknown {
  if (field.fieldKind === "map") return toMap(field, input, path);
  if (field.fieldKind !== "list") return toValue(field, input, path);
  if (field.message === AttributeColumnSchema && !Array.isArray(input)) {
    return toColumns(input, path);
  }
  return toList(field, input, path);
}

function toValue(field: DescField, input: unknown, path: string): unknown {
  if (field.message) return toMessage(field.message, input, path);
  if (field.enum) return toEnum(field.enum, input, path);
  return toScalar(field.scalar, input, path);
}

function toList(field: DescField, input: unknown, path: string): unknown[] {
  if (!isIterable(input)) return [toValue(field, input, path)];
  const items = [...input];
  // A column can be long, and making a path for each number takes longer than sending it.
  if (field.scalar === ScalarType.DOUBLE && items.every((item) => typeof item === "number")) {
    return items;
  }
  return items.map((item, index) => toValue(field, item, `${path}[${index}]`));
}

function toMap(field: DescField, input: unknown, path: string): Fields {
  if (!isPlainObject(input)) throw unexpected(path, "an object with values by name", input);
  return Object.fromEntries(
    Object.entries(input).map(([key, value]) => [key, toValue(field, value, `${path}.${key}`)]),
  );
}

function toColumns(input: unknown, path: string): unknown[] {
  if (!isPlainObject(input)) throw unexpected(path, "an object such as { Health: 10 }", input);
  return Object.entries(input).map(([attribute, values]) => ({
    ...create(AttributeColumnSchema, { attribute }),
    values: toList(AttributeColumnSchema.field.values, values, `${path}.${attribute}`),
  }));
}

function isIterable(value: unknown): value is Iterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.iterator in value;
}

// A Map or a promise has no fields of its own, and would pass for an empty message.
function isPlainObject(value: unknown): value is Fields {
  return Object.prototype.toString.call(value) === "[object Object]" && !isMessage(value);
}
