// What callers may write for a request. `request.ts` applies the same rules at run time.
import type { Message } from "@bufbuild/protobuf";
import type { Duration } from "@bufbuild/protobuf/wkt";
import type { DurationInput } from "./duration.js";
import type { EffectApplication } from "./generated/tickwell/v1/changes_pb.js";
import type { ActionEffect } from "./generated/tickwell/v1/config_pb.js";
import type { AttributeColumn, Position, Positions } from "./generated/tickwell/v1/types_pb.js";

/**
 * A generated message, or a plain object with any of its fields. In such an object:
 *
 * - a duration is a number of milliseconds;
 * - a 64-bit integer is a `bigint`, or a `number` that is a safe integer;
 * - a list is any iterable, or just one item;
 * - columns go by their attributes, as in `{ Health: -90, Stamina: [1, 2] }`;
 * - an effect to apply may be just its name;
 * - a waypoint may be a `Position` from a reply;
 * - the members of a `oneof` are fields, as in `{ attribute: "Health", below: 20 }`.
 */
export type Input<T extends Message> =
  | T
  | Merged<Partial<Pick<T, "$typeName">> & PlainFields<T> & OneofFields<T>>;

// Of one type whose fields are all optional, the compiler demands that a value has at least one.
type Merged<T> = { [Name in keyof T]: T[Name] };

type Oneof = { case: string | undefined };

type PlainFields<T> = {
  readonly [Name in keyof T as Name extends keyof Message
    ? never
    : T[Name] extends Oneof
      ? never
      : Name]?: Field<NonNullable<T[Name]>> | undefined;
};

type OneofFields<T> = {
  readonly [Member in Extract<T[keyof T], { case: string; value: unknown }> as Member["case"]]?:
    | Field<Member["value"]>
    | undefined;
};

type Field<T> = [T] extends [AttributeColumn[]]
  ? Readonly<Record<string, List<number>>> | readonly AttributeColumn[]
  : [T] extends [(infer Item)[]]
    ? List<Value<Item>>
    : Value<T>;

// A string is iterable too, but always stands for one item.
type List<Item> = Item | (Iterable<Item> & object);

type Value<T> = T extends bigint
  ? bigint | number
  : T extends Duration
    ? DurationInput
    : T extends EffectApplication | ActionEffect
      ? Input<T> | string
      : T extends Positions
        ? Input<T> | Position
        : T extends Message
          ? Input<T>
          : T;
