import type { Path } from "../../../model/json.ts";
import type { Schema } from "../../../model/kube/schema.ts";

/** A kind's schema, with the definitions that it refers to. */
export interface Type {
  root: Schema;
  builtIn: boolean;
  definitions: Readonly<Record<string, Schema>>;
}

/** A field's schema, and the short name of its definition, such as `Container`. */
export function resolve(type: Type, schema: Schema | undefined): { schema: Schema; name: string } {
  const target = schema?.ref ? type.definitions[schema.ref] : schema;
  return { schema: target ?? {}, name: schema?.ref?.slice(schema.ref.lastIndexOf(".") + 1) ?? "" };
}

export function fieldOf(schema: Schema, key: string): Schema | undefined {
  return schema.properties && Object.hasOwn(schema.properties, key) ? schema.properties[key] : schema.values;
}

/** False only when the schema has no place for such a field. */
export function canHold(type: Type | undefined, path: Path): boolean {
  let field = type?.root;
  for (const step of path) {
    const { schema } = type && field ? resolve(type, field) : { schema: undefined };
    if (!schema || schema.keepsUnknown || !(schema.properties || schema.items || schema.values))
      return schema?.type === undefined || schema.type === "object";
    field = typeof step === "number" ? schema.items : fieldOf(schema, step);
    if (!field) return false;
  }
  return true;
}
