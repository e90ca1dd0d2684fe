import { flatten } from "../../../../model/argocd/parameters.ts";
import { type JsonObject, objectAt } from "../../../../model/json.ts";
import { fill } from "../template/fill.ts";
import type { GeneratorContext } from "./generator.ts";

/** Adds each spec's `values`, which are templates over the parameters that it generated. */
export async function withValues(
  specs: JsonObject[],
  groups: JsonObject[][],
  { set, templates }: GeneratorContext,
): Promise<JsonObject[][]> {
  if (!specs.some((spec) => spec.values)) return groups;
  const unfilled = groups.flatMap((group, index) =>
    group.map((params) => ({ params, value: objectAt(specs[index], "values") })),
  );
  const filled = (await fill(unfilled, set, templates)).reverse();
  return groups.map((group) =>
    group.map((params) => {
      const values = filled.pop() ?? {};
      if (!Object.keys(values).length) return params;
      return { ...params, ...(set.spec.goTemplate ? { values } : flatten({ values })) };
    }),
  );
}
