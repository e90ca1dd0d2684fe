import type { JsonObject } from "../json.ts";
import { stringAt } from "../json.ts";

/** A resource's identity. The version is no part of it. Fields are "" where there is none. */
export interface Ref {
  group: string;
  kind: string;
  namespace: string;
  name: string;
}

export type GroupKind = Pick<Ref, "group" | "kind">;

export function refKey({ group, kind, namespace, name }: Ref): string {
  return `${group}/${kind}/${namespace}/${name}`;
}

/** `apps/Deployment`, or `/Secret` for the core group. */
export function groupKind({ group, kind }: GroupKind): string {
  return `${group}/${kind}`;
}

export function splitApiVersion(apiVersion: string): { group: string; version: string } {
  const slash = apiVersion.indexOf("/");
  return { group: apiVersion.slice(0, Math.max(slash, 0)), version: apiVersion.slice(slash + 1) };
}

export function refOf(object: JsonObject): Ref {
  return {
    group: splitApiVersion(stringAt(object, "apiVersion") ?? "").group,
    kind: stringAt(object, "kind") ?? "",
    namespace: stringAt(object, "metadata", "namespace") ?? "",
    name: stringAt(object, "metadata", "name") ?? "",
  };
}
