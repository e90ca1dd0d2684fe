import type { LiveApplication } from "../../model/argocd/live.ts";
import {
  at,
  compareText,
  isObject,
  type Json,
  type JsonObject,
  listAt,
  objectAt,
  type Path,
  stringAt,
} from "../../model/json.ts";
import { LAST_APPLIED, TRACKING_ID } from "../../model/kube/annotations.ts";
import { withValue } from "../../model/path.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { foldStringData, normalize } from "../cluster/api/normalize.ts";
import type { Type } from "../cluster/api/type.ts";
import type { ManagedFields } from "../cluster/state/cluster.ts";

export const ARGO_CD_MANAGER = /^argocd-(application-)?controller$/;
const MARKS: Path[] = [LAST_APPLIED, TRACKING_ID, "argocd.argoproj.io/installation-id"].map((name) => [
  "metadata",
  "annotations",
  name,
]);
const INSTANCE_LABELS = ["app.kubernetes.io/instance", "argocd.argoproj.io/instance"];
const UNKNOWN_VALUE = Buffer.from("not the value in Git").toString("base64");

/** A live object in the model's own terms. */
export interface Observed {
  stored: JsonObject;
  lastApplied?: JsonObject;
  isServerApplied: boolean;
  managedFields: ManagedFields[];
}

/** The name of the Application whose mark a live object carries. */
export function trackedOwnerOf(live: JsonObject): string | undefined {
  return stringAt(live, "metadata", "annotations", TRACKING_ID)?.split(":")[0]?.split("_").at(-1);
}

/** Takes Argo CD's marks off, as the model keeps ownership apart. */
function unmarked(object: JsonObject, application: string, declared: JsonObject | undefined): JsonObject {
  let result: Json | undefined = object;
  for (const path of MARKS) result = withValue(result, path, undefined);
  for (const path of INSTANCE_LABELS.map((name) => ["metadata", "labels", name])) {
    if (at(result, ...path) === application) result = withValue(result, path, at(declared, ...path));
  }
  return isObject(result) ? result : object;
}

/** Argo CD masks a Secret's values. Where the live mask equals the target's, the value is the one in Git. */
function unmasked(secret: JsonObject, target: JsonObject | undefined, declared: JsonObject | undefined): JsonObject {
  const inGit = objectAt(declared && foldStringData(declared), "data");
  const entries = Object.entries(objectAt(secret, "data")).map(([key, mask]) => [
    key,
    (mask === at(target, "data", key) && at(inGit, key)) || UNKNOWN_VALUE,
  ]);
  return { ...secret, data: Object.fromEntries(entries) };
}

function parseAnnotation(text: string | undefined): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text ?? "");
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function observe(
  live: JsonObject,
  target: JsonObject | undefined,
  declared: Manifest | undefined,
  type: Type | undefined,
  { object }: LiveApplication,
): Observed {
  const clean = (raw: JsonObject): JsonObject => {
    const plain = unmarked(raw, object.metadata.name, declared?.object);
    return raw.kind === "Secret" && raw.apiVersion === "v1" ? unmasked(plain, target, declared?.object) : plain;
  };
  const entries = listAt(live, "metadata", "managedFields")
    .filter((entry) => at(entry, "subresource") !== "status")
    .sort((a, b) => compareText(stringAt(b, "time") ?? "", stringAt(a, "time") ?? ""));
  const lastApplied = parseAnnotation(stringAt(live, "metadata", "annotations", LAST_APPLIED));
  return {
    stored: normalize(clean(live), type),
    lastApplied: lastApplied && clean(lastApplied),
    isServerApplied: entries.some(
      (entry) => at(entry, "operation") === "Apply" && ARGO_CD_MANAGER.test(stringAt(entry, "manager") ?? ""),
    ),
    managedFields: entries.map((entry) => ({
      manager: stringAt(entry, "manager") ?? "",
      fields: objectAt(entry, "fieldsV1"),
    })),
  };
}
