import { overlay } from "../../../model/argocd/parameters.ts";
import { at, equal, isObject, type Json, type JsonObject, objectAt } from "../../../model/json.ts";
import { tryParseYamlDocuments } from "../../../model/kube/yaml.ts";
import { nearest } from "../../../util/nearest.ts";
import { joinPath } from "../../../util/paths.ts";
import type { Chart } from "../../render/core/chart.ts";

export type ValueKey = string[];

/** Marks a map that a template takes whole, so that it may hold any name. */
const ANY = "*";
const TAKEN_WHOLE = /(?:toYaml|toJson|range\b[^.}]*|with)\s+\$?\.Values\.([\w.]+)/g;

function nest(key: string, innermost: JsonObject): JsonObject {
  return key
    .trim()
    .split(".")
    .reduceRight((inner, name) => ({ [name]: inner }), innermost);
}

export function valuesIn(text: string): JsonObject {
  return tryParseYamlDocuments(text).filter(isObject).reduce(overlay, {});
}

/** The keys that hold a value other than a map. */
export function leavesOf(value: Json | undefined, key: ValueKey = []): ValueKey[] {
  if (!isObject(value)) return [key];
  return Object.entries(value).flatMap(([name, item]) => leavesOf(item, [...key, name]));
}

/** The leaves of `after` that are new or have another value. */
export function editedKeys(before: Json, after: Json): ValueKey[] {
  return leavesOf(after).filter((key) => !equal(at(before, ...key), at(after, ...key)));
}

export function withoutKeys(values: JsonObject, keys: readonly ValueKey[]): JsonObject {
  const copy = structuredClone(values);
  for (const key of keys) delete objectAt(copy, ...key.slice(0, -1))[key.at(-1) ?? ""];
  return copy;
}

/** The values that a chart knows of: its defaults, and those that its templates spell out. */
export class ChartValueKeys {
  readonly defaults: JsonObject;
  readonly #known: JsonObject;

  private constructor(defaults: JsonObject, known: JsonObject) {
    this.defaults = defaults;
    this.#known = known;
  }

  static async of(chart: Chart, built: readonly Chart[] = chart.local, withOwn = true): Promise<ChartValueKeys> {
    let defaults: JsonObject = {};
    let known: JsonObject = {};
    for (const subchart of [...chart.vendored, ...built]) {
      const inner = await ChartValueKeys.of(subchart);
      const aliases = chart.dependencies.filter(({ name }) => name === subchart.name).map(({ alias }) => alias);
      for (const alias of aliases.length ? aliases : [subchart.name]) {
        defaults = overlay(defaults, { [alias]: inner.defaults });
        known = overlay(known, { [alias]: inner.#known, global: objectAt(inner.#known, "global") });
      }
    }
    const conditions = chart.dependencies.flatMap(({ written }) => String(written.condition ?? "").split(","));
    const spelt = [...chart.templates.matchAll(/\.Values\.([\w.]+)/g)].map(([, key = ""]) => key);
    for (const key of [...conditions, ...spelt].filter(Boolean)) {
      known = overlay(known, nest(key, {}));
    }
    for (const [, key = ""] of chart.templates.matchAll(TAKEN_WHOLE)) {
      known = overlay(known, nest(key, { [ANY]: {} }));
    }
    const own = withOwn ? await chart.files.object(joinPath(chart.path, "values.yaml")) : {};
    return new ChartValueKeys(overlay(defaults, own), overlay(known, keysOnly(own)));
  }

  /** The key up to its first name that the chart does not know, if any. Under a free-form map, every name is known. */
  unknownPart(key: ValueKey): ValueKey | undefined {
    for (const [index, name] of key.entries()) {
      const siblings = objectAt(this.#known, ...key.slice(0, index));
      if (index > 0 && !Object.keys(siblings).length) return undefined;
      if (!Object.hasOwn(siblings, name)) return ANY in siblings ? undefined : key.slice(0, index + 1);
    }
    return undefined;
  }

  /** A key that is spelt nearly so, else one of that name somewhere else. */
  nearestTo(key: ValueKey): ValueKey | undefined {
    const [parent, name = ""] = [key.slice(0, -1), key.at(-1)];
    const sibling = nearest(
      name,
      Object.keys(objectAt(this.#known, ...parent)).filter((other) => other !== ANY),
    );
    if (sibling) return [...parent, sibling];
    const elsewhere = leavesOf(this.defaults).filter((other) => other.includes(name));
    return elsewhere.map((other) => other.slice(0, other.indexOf(name) + 1)).sort((a, b) => a.length - b.length)[0];
  }
}

function keysOnly(values: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(values).map(([name, item]) => [name, isObject(item) ? keysOnly(item) : {}]));
}
