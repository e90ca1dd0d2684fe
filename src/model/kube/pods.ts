import { at, isObject, type Json, type JsonObject, listAt, type Path, stringAt } from "../json.ts";

const TEMPLATES: Path[] = [
  ["spec", "template", "spec"],
  ["spec", "jobTemplate", "spec", "template", "spec"],
];

/** Where a manifest keeps its pod spec. Custom workloads such as Rollouts follow the same shapes. */
export function podSpecPath(manifest: JsonObject): Path | undefined {
  if (stringAt(manifest, "kind") === "Pod") return ["spec"];
  return TEMPLATES.find((path) => Array.isArray(at(manifest, ...path, "containers")));
}

export function podSpecOf(manifest: JsonObject): JsonObject | undefined {
  const path = podSpecPath(manifest);
  const spec = path && at(manifest, ...path);
  return isObject(spec) ? spec : undefined;
}

export function containersOf(manifest: JsonObject): Json[] {
  const spec = podSpecOf(manifest);
  return [...listAt(spec, "initContainers"), ...listAt(spec, "containers")];
}
