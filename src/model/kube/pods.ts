import { at, isObject, type Json, type JsonObject, listAt, type Path, stringAt } from "../json.ts";
import { changedPaths } from "../path.ts";
import { labelsOf } from "./labels.ts";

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

/** These kinds only hold or match manifests, whose pods run elsewhere or never. */
const DESCRIBES_PODS = /Policy$|Definition$|^(Application|ApplicationSet|Composition|Object)$/;
const POD_LISTS = ["containers", "initContainers", "env", "envFrom", "volumes"];

function* partsWithin(value: Json | undefined): Generator<JsonObject> {
  if (typeof value !== "object" || value === null) return;
  if (isObject(value) && POD_LISTS.some((list) => Array.isArray(value[list]))) yield value;
  for (const [key, item] of Object.entries(value)) if (!POD_LISTS.includes(key)) yield* partsWithin(item);
}

/** The pod specs and containers of a custom resource, however deep they lie. An operator often takes only a part of one. */
export function embeddedPodParts(manifest: JsonObject): JsonObject[] {
  return DESCRIBES_PODS.test(stringAt(manifest, "kind") ?? "") ? [] : [...partsWithin(manifest.spec)];
}

export function podLabelsOf(manifest: JsonObject): Record<string, string> {
  return labelsOf(at(manifest, ...(podSpecPath(manifest)?.slice(0, -1) ?? [])));
}

export function containersOf(manifest: JsonObject): Json[] {
  const spec = podSpecOf(manifest);
  return [...listAt(spec, "initContainers"), ...listAt(spec, "containers")];
}

/** Whether the path is that of a container's image with no space in it. Built-in validation takes any such image. */
export function isImageAt(object: JsonObject, path: Path): boolean {
  return (
    path.at(-1) === "image" && /ontainers$/.test(String(path.at(-3))) && /^\S+$/.test(stringAt(object, ...path) ?? "")
  );
}

export function differsOnlyInImages(old: JsonObject, next: JsonObject): boolean {
  return changedPaths(old, next).every((path) => isImageAt(next, path));
}
