import type { IgnoreDifferences } from "../../model/argocd/application.ts";
import { matchesGlob } from "../../model/argocd/glob.ts";
import { at, isObject, type Json, type JsonObject, listAt, type Path } from "../../model/json.ts";
import type { Ref } from "../../model/kube/ref.ts";
import { changedPaths, withValue } from "../../model/path.ts";
import type { LiveObject } from "../cluster/state/cluster.ts";
import { managersOf } from "../cluster/state/managed-fields.ts";
import type { Jq, SyncContext } from "./context.ts";

export type IgnoreContext = Pick<SyncContext, "application" | "settings" | "jq">;

export function ruleCovers(rule: IgnoreDifferences, ref: Ref): boolean {
  const isNamed = (!rule.name || rule.name === ref.name) && (!rule.namespace || rule.namespace === ref.namespace);
  return isNamed && matchesGlob(rule.group, ref.group) && matchesGlob(rule.kind, ref.kind);
}

export function rulesFor({ application, settings }: IgnoreContext, ref: Ref): IgnoreDifferences[] {
  return [...application.spec.ignoreDifferences, ...settings.ignoreDifferences].filter((rule) => ruleCovers(rule, ref));
}

function pointerPath(pointer: string, object: JsonObject): Path {
  const path: (string | number)[] = [];
  for (const escaped of pointer.split("/").slice(1)) {
    const step = escaped.replaceAll("~1", "/").replaceAll("~0", "~");
    path.push(Array.isArray(at(object, ...path)) ? Number(step) : step);
  }
  return path;
}

function asPath(value: Json): Path[] {
  const steps = listAt(value).filter((step) => typeof step === "string" || typeof step === "number");
  return steps.length && steps.length === listAt(value).length ? [steps] : [];
}

/** The fields that a rule's pointers and expressions name in one object, whether or not it has them. */
export function pathsNamedBy(
  rule: Pick<IgnoreDifferences, "jsonPointers" | "jqPathExpressions">,
  object: JsonObject,
  jq: Jq,
): Path[] {
  const pointers = rule.jsonPointers.map((pointer) => pointerPath(pointer, object));
  const expressions = rule.jqPathExpressions.flatMap((expression) => jq(object, `path(${expression})`).flatMap(asPath));
  return [...pointers, ...expressions].filter((path) => path.length);
}

/** The fields of `object` that Argo CD leaves out when it compares it with `other`. One of the two is live. */
export function ignoredPaths(context: IgnoreContext, object: JsonObject, live: LiveObject, other: JsonObject): Path[] {
  return rulesFor(context, live.stored.ref).flatMap((rule) => {
    const differing = rule.managedFieldsManagers.length ? changedPaths(object, other) : [];
    const trusted = differing.filter((path) =>
      managersOf(live, path).some((name) => rule.managedFieldsManagers.includes(name)),
    );
    return [...pathsNamedBy(rule, object, context.jq), ...trusted].filter((path) => at(object, ...path) !== undefined);
  });
}

export function without(object: JsonObject, paths: Path[]): JsonObject {
  // From the last item to the first, so that removing one does not shift the others.
  const lastIndex = (path: Path): number => Number(path.at(-1)) || 0;
  const unique = [...new Map(paths.map((path) => [JSON.stringify(path), path])).values()];
  const ordered = unique.sort((a, b) => b.length - a.length || lastIndex(b) - lastIndex(a));
  const result = ordered.reduce<Json | undefined>((rest, path) => withValue(rest, path, undefined), object);
  return isObject(result) ? result : {};
}

/** `RespectIgnoreDifferences`: the target takes the live values. In a custom resource it takes their whole lists. */
export function withIgnoredFieldsFromLive(
  context: IgnoreContext,
  target: JsonObject,
  live: LiveObject,
  isBuiltIn: boolean,
): JsonObject {
  const current = live.stored.object;
  let result: Json | undefined = without(target, ignoredPaths(context, target, live, current));
  for (const path of ignoredPaths(context, current, live, target)) {
    const firstList = path.findIndex((step) => typeof step === "number");
    const copied = isBuiltIn || firstList < 0 ? path : path.slice(0, firstList);
    const list = copied.slice(0, -1);
    const last = copied.at(-1);
    const value = at(current, ...copied);
    if (typeof last === "number")
      result = withValue(result, list, listAt(result, ...list).toSpliced(last, 0, value ?? null));
    else result = withValue(result, copied, value);
  }
  return isObject(result) ? result : target;
}
