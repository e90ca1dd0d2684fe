import { type JsonObject, objectAt } from "../../../model/json.ts";
import { fill } from "../template/fill.ts";
import { flatten, type GeneratorContext } from "./params.ts";

/** Adds each spec's `values`, which are templates over the parameters that it generated. */
export async function withValues(
  specs: JsonObject[],
  groups: JsonObject[][],
  { set, session }: GeneratorContext,
): Promise<JsonObject[][]> {
  if (!specs.some((spec) => spec.values)) return groups;
  const blanks = groups.flatMap((group, index) =>
    group.map((params) => ({ params, value: objectAt(specs[index], "values") })),
  );
  const filled = (await fill(blanks, set, session)).reverse();
  return groups.map((group) =>
    group.map((params) => {
      const values = filled.pop() ?? {};
      if (!Object.keys(values).length) return params;
      return { ...params, ...(set.spec.goTemplate ? { values } : flatten({ values })) };
    }),
  );
}
