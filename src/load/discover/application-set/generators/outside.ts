import { NotChecked } from "../../../../io/errors.ts";
import { flatten } from "../../../../model/argocd/parameters.ts";
import type { JsonObject } from "../../../../model/json.ts";
import type { ParamsGenerator } from "./generator.ts";
import { withValues } from "./values.ts";

/** A generator that asks an outside service takes its parameters from configuration. */
export function outside(type: string): ParamsGenerator {
  return async (specs, context) => {
    const { metadata, spec } = context.set;
    const { generators } = context.repos.config;
    if (!Object.hasOwn(generators, metadata.name)) {
      throw new NotChecked({ kind: "outside-generator", set: metadata.name, generator: type });
    }
    const rows = (generators[metadata.name] as JsonObject[]).map((row) => (spec.goTemplate ? row : flatten(row)));
    return withValues(
      specs,
      specs.map(() => rows),
      context,
    );
  };
}
