import type { Json, JsonObject, Path } from "../../model/json.ts";
import { isObject, stringAt } from "../../model/json.ts";
import { LAST_APPLIED } from "../../model/kube/annotations.ts";
import { isValueOfSecret, roleOf } from "../../model/secrets/keys.ts";
import { scalarsIn } from "../../model/secrets/scalars.ts";

/** A value in a manifest, and what its position says of it. */
export interface ManifestValue {
  value: string;
  /** `input`: it is handed to a chart or a plugin, under a key that says nothing. */
  role: "secret" | "input";
  keys: readonly string[];
}

/** Below these fields stand the values that an Application, an ApplicationSet or a Helm operator hands on. */
const INPUT_FIELDS = ["helm", "plugin", "kustomize", "elements", "values", "valuesContent", "templatePatch"];
const INPUT_KINDS = ["Application", "ApplicationSet", "HelmRelease", "HelmChart", "HelmChartConfig"];
/** The fields among those whose text is YAML. */
const YAML_FIELDS = ["values", "valuesContent", "templatePatch", "patch", "elementsYaml"];

/** Where a walk through a manifest is: in a Secret, in such inputs, or in neither. `keys` count from there. */
interface Position {
  within?: "secret" | "carrier" | "inputs";
  keys: readonly string[];
}

function isSecretManifest(value: JsonObject): boolean {
  // A reference to a Secret has `kind: Secret` too, but neither metadata nor data.
  return (
    /^secret$/i.test(stringAt(value, "kind") ?? "") && ["metadata", "data", "stringData"].some((key) => key in value)
  );
}

function enter(object: JsonObject, position: Position): Position {
  if (position.within !== "secret" && isSecretManifest(object)) return { within: "secret", keys: [] };
  const isCarrier = !position.within && INPUT_KINDS.includes(stringAt(object, "kind") ?? "");
  return isCarrier ? { within: "carrier", keys: [] } : position;
}

function step({ within, keys }: Position, object: JsonObject, key: string): Position {
  if (within === "carrier" && INPUT_FIELDS.includes(key)) return { within: "inputs", keys: [key] };
  // A parameter or a variable is a pair, whose name stands for its key.
  const name = within === "inputs" && (key === "value" || key === "string") ? stringAt(object, "name") : undefined;
  return { within, keys: [...keys, ...(name?.split(".") ?? [key])] };
}

function roleAt({ within, keys }: Position, value: string): ManifestValue["role"] | undefined {
  if (keys.at(-1) === LAST_APPLIED) return "secret";
  if (within === "secret") return isValueOfSecret(keys) ? "secret" : undefined;
  // A template's placeholder and a variable only say where the value comes from.
  if (within !== "inputs" || /^(\{\{.*\}\}|\$[\w{}]+|<path:.*>|)$/.test(value)) return undefined;
  const role = roleOf(keys);
  return role === "name" ? undefined : (role ?? "input");
}

type Replace = (found: ManifestValue, path: Path) => string | undefined;

/** An embedded text is changed in place, so that its layout and comments stay. */
function replaceInText(text: string, position: Position, path: Path, replace: Replace): string {
  const scalars = scalarsIn(text);
  const holdsSecret = scalars.some(({ keys, value }) => keys.at(-1) === "kind" && value === "Secret");
  return scalars.reduceRight((result, { keys, value, start }) => {
    const isData = holdsSecret && keys.some((key) => key === "data" || key === "stringData");
    const role = isData ? "secret" : roleAt({ ...position, keys }, value);
    const isSwitch = value === "true" || value === "false";
    const replacement = role && !isSwitch ? replace({ value, role, keys }, [...path, ...keys]) : undefined;
    return replacement === undefined
      ? result
      : result.slice(0, start) + replacement + result.slice(start + value.length);
  }, text);
}

/** A copy in which `replace` has seen each secret and each input. Where it returns nothing, the value stays. */
export function replaceValues(value: Json, replace: Replace, position: Position = { keys: [] }, path: Path = []): Json {
  if (Array.isArray(value)) return value.map((item, index) => replaceValues(item, replace, position, [...path, index]));
  if (isObject(value)) {
    const here = enter(value, position);
    const entries = Object.entries(value).map(([key, item = null]) => [
      key,
      replaceValues(item, replace, step(here, value, key), [...path, key]),
    ]);
    return Object.fromEntries(entries);
  }
  const { within, keys } = position;
  if (value === null || (typeof value === "boolean" && within !== "secret")) return value;
  if (within === "inputs" && typeof value === "string" && YAML_FIELDS.includes(keys.at(-1) ?? "")) {
    return replaceInText(value, position, path, replace);
  }
  const role = roleAt(position, String(value));
  return (role && replace({ value: String(value), role, keys }, path)) ?? value;
}

/** The secrets and inputs of a manifest, each with a key that is the same for the same place in another version. */
export function valuesIn(manifest: Json): (ManifestValue & { place: string })[] {
  const found: (ManifestValue & { place: string })[] = [];
  replaceValues(manifest, (each, path) => void found.push({ ...each, place: JSON.stringify(path) }));
  return found;
}
