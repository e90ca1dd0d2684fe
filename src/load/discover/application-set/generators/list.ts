import { Refused } from "../../../../io/errors.ts";
import { flatten } from "../../../../model/argocd/parameters.ts";
import { isObject, type Json, type JsonObject, listAt, objectAt, stringAt } from "../../../../model/json.ts";
import { parseYaml } from "../../../../model/kube/yaml.ts";
import type { ParamsGenerator } from "./generator.ts";

function elementsOf(list: Json[]): JsonObject[] {
  if (list.every(isObject)) return list;
  throw new Refused("error unmarshling list element: it is not a map");
}

function asStrings({ values, ...element }: JsonObject): JsonObject {
  const [key] =
    Object.entries({ ...element, ...objectAt(values) }).find(([, value]) => typeof value !== "string") ?? [];
  if (key !== undefined) throw new Refused(`error parsing value as string: quote the value of "${key}"`);
  return { ...element, ...flatten({ values: objectAt(values) }) };
}

export const list: ParamsGenerator = async (specs, { set }) =>
  specs.map((spec) => {
    const elements = elementsOf(listAt(spec, "elements"));
    const fromYaml = elementsOf([parseYaml(stringAt(spec, "elementsYaml") ?? "") ?? []].flat());
    return [...(set.spec.goTemplate ? elements : elements.map(asStrings)), ...fromYaml];
  });
