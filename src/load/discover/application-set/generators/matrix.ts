import { Refused } from "../../../../io/errors.ts";
import { goText, overlay } from "../../../../model/argocd/parameters.ts";
import { isObject, type JsonObject, listAt, objectAt } from "../../../../model/json.ts";
import { fill } from "../template/fill.ts";
import type { GeneratorContext, ParamsGenerator } from "./generator.ts";
import { checkCount } from "./limit.ts";

function combineStrings(a: JsonObject, b: JsonObject): JsonObject {
  const clash = Object.keys(b).find((key) => key in a && goText(a[key]) !== goText(b[key]));
  if (clash) throw new Refused(`the matrix generator found duplicate key ${clash} with different values`);
  return Object.fromEntries(Object.entries({ ...a, ...b }).map(([key, value]) => [key, goText(value)]));
}

/** Sets a generator's `values` apart: they are filled in later, from its own parameters. */
function splitValues(generator: JsonObject): [JsonObject, JsonObject] {
  const rest: JsonObject = {};
  const values: JsonObject = {};
  for (const [type, spec] of Object.entries(generator)) {
    const { values: own, ...others } = objectAt(spec);
    rest[type] = isObject(spec) ? others : spec;
    if (own) values[type] = { values: own };
  }
  return [rest, values];
}

async function generate(
  spec: JsonObject,
  { set, templates, maxApplications, nested }: GeneratorContext,
): Promise<JsonObject[]> {
  const [first, second, ...more] = listAt(spec, "generators");
  if (!isObject(first) || !isObject(second) || more.length)
    throw new Refused("the matrix generator takes exactly two generators");
  const [rows = []] = await nested([first]);
  const [value, values] = splitValues(second);
  const filled = await fill(
    rows.map((params) => ({ value, params })),
    set,
    templates,
  );
  const distinct = new Map(filled.map((generator) => [JSON.stringify(generator), overlay(generator, values)]));
  const groups = await nested([...distinct.values()]);
  const byText = new Map([...distinct.keys()].map((text, index) => [text, groups[index] ?? []]));
  const columns = filled.map((generator) => byText.get(JSON.stringify(generator)) ?? []);
  checkCount(
    columns.reduce((sum, column) => sum + column.length, 0),
    maxApplications,
  );
  return rows.flatMap((a, index) =>
    (columns[index] ?? []).map((b) => (set.spec.goTemplate ? overlay(b, a) : combineStrings(a, b))),
  );
}

export const matrix: ParamsGenerator = (specs, context) => Promise.all(specs.map((spec) => generate(spec, context)));
