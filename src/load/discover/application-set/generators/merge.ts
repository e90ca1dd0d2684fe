import { Refused } from "../../../../io/errors.ts";
import { overlay } from "../../../../model/argocd/parameters.ts";
import { isObject, type JsonObject, listAt } from "../../../../model/json.ts";
import type { GeneratorContext, ParamsGenerator } from "./generator.ts";

async function generate(spec: JsonObject, { set, nested }: GeneratorContext): Promise<JsonObject[]> {
  const [generators, keys] = [listAt(spec, "generators").filter(isObject), listAt(spec, "mergeKeys").map(String)];
  if (generators.length < 2) throw new Refused("the merge generator takes two or more generators");
  if (!keys.length) throw new Refused("no merge keys were specified for the merge generator");
  const combine = set.spec.goTemplate ? overlay : (bottom: JsonObject, top: JsonObject) => ({ ...bottom, ...top });
  const tables = await Promise.all(
    generators.map(async (generator) => {
      const [rows = []] = await nested([generator]);
      const table = new Map(rows.map((params) => [JSON.stringify(keys.map((key) => params[key])), params]));
      if (table.size < rows.length)
        throw new Refused(
          `the parameters from a generator were not unique by the given mergeKeys (${keys.join(", ")})`,
        );
      return table;
    }),
  );
  return [...(tables[0]?.keys() ?? [])].map((key) =>
    tables.map((table) => table.get(key) ?? {}).reduce((bottom, top) => combine(bottom, top)),
  );
}

export const merge: ParamsGenerator = (specs, context) => Promise.all(specs.map((spec) => generate(spec, context)));
