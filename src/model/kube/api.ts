import type { Schema } from "./schema.ts";

export interface ApiResource {
  group: string;
  version: string;
  kind: string;
  namespaced: boolean;
  /** Its key in `definitions`. */
  definition?: string;
}

/** What a bare API server of one Kubernetes version serves. */
export interface KubernetesApi {
  /** The version that this was taken from: the nearest that we have to the one asked for. */
  version: string;
  /** It was worked out from Kubernetes' source, and not taken from a running server. */
  derived?: true;
  resources: ApiResource[];
  definitions: Record<string, Schema>;
}

/** The 34 of `1.34`, `v1.34.2` or `1.34+`. */
export function minorOf(version: string): number {
  return Number.parseInt(version.split(".")[1] ?? "", 10);
}
