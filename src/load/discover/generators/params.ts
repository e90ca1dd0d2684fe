import type { ApplicationSet } from "../../../model/argocd/application-set.ts";
import type { Side } from "../../../model/inputs.ts";
import { isObject, type Json, type JsonObject } from "../../../model/json.ts";
import type { Session } from "../../session.ts";
import type { ClusterEntry } from "../clusters.ts";

export interface GeneratorContext {
  set: ApplicationSet;
  side: Side;
  session: Session;
  clusters: readonly ClusterEntry[];
  /** `applicationsetcontroller.enable.new.git.file.globbing`. */
  newGlobbing: boolean;
  /** Called when a cluster had to be made up. */
  onStandIn(cluster: ClusterEntry): void;
  /** The parameters of nested generators, as `Generator` gives them. */
  nested(generators: JsonObject[]): Promise<JsonObject[][]>;
}

/**
 * Takes several specs of one generator and gives each one's parameters. A matrix has a spec for each row of its first
 * generator, and taking them together lets one run of Helm fill in all their templates.
 */
export type Generator = (specs: JsonObject[], context: GeneratorContext) => Promise<JsonObject[][]>;

/** Argo CD's `normalize`. */
export function normalize(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^-a-z0-9.]/gu, "-")
    .slice(0, 253)
    .replace(/^[-.]+|[-.]+$/g, "");
}

/** Go's `%v`, for a value that came from JSON. */
export function goText(value: Json | undefined): string {
  if (typeof value !== "number") return value === null || value === undefined ? "<nil>" : String(value);
  const size = Math.abs(value);
  return size >= 1e6 || (size > 0 && size < 1e-4)
    ? value.toExponential().replace(/([+-])(\d)$/, "$10$2")
    : String(value);
}

export function flatten(value: JsonObject): Record<string, string> {
  const entries = (item: Json | undefined, key: string): [string, string][] =>
    typeof item === "object" && item
      ? Object.entries(item).flatMap(([name, inner]) => entries(inner, key ? `${key}.${name}` : name))
      : [[key, goText(item)]];
  return Object.fromEntries(entries(value, ""));
}

/** Maps merge; anything else in `top` replaces what is under it. */
export function overlay(bottom: JsonObject, top: JsonObject): JsonObject {
  const merged = Object.entries(top).map(([key, value]) => {
    const under = bottom[key];
    return [key, isObject(under) && isObject(value) ? overlay(under, value) : value];
  });
  return { ...bottom, ...Object.fromEntries(merged) };
}
