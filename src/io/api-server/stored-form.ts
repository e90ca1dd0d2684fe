import type { Json, JsonObject } from "../../model/json.ts";
import { at, listAt, objectAt, stringAt } from "../../model/json.ts";
import { ADMISSION_POLICY, ASSIGNED, SERVICE_ADDRESS } from "../../model/kube/admission.ts";
import { groupKind, refOf } from "../../model/kube/ref.ts";
import { withField, withFieldIfUnset } from "../../model/path.ts";
import { USERS } from "./launch.ts";

const LONG_AGO = "2020-01-01T00:00:00Z";
const HEALTH_CHECK_PORT = 32767;

/** Puts real values where the model only knows that the cluster chose one. */
export function withAssignedValues(object: JsonObject): JsonObject {
  if (at(object, "spec", "clusterIP") === ASSIGNED) return withField(object, ["spec", "clusterIP"], SERVICE_ADDRESS);
  const labels = ["spec", "template", "metadata", "labels"];
  if (at(object, ...labels, "batch.kubernetes.io/controller-uid") !== ASSIGNED) return object;
  const name = stringAt(object, "metadata", "name");
  const generated = { "controller-uid": ASSIGNED, "job-name": name, "batch.kubernetes.io/job-name": name };
  return withField(object, labels, { ...objectAt(object, ...labels), ...generated });
}

/**
 * Gives a stored Service the health check port that the server would have allocated, as it refuses to update one
 * without. If the new manifest names a port, we take it to be that one.
 */
export function withHealthCheckPort(stored: JsonObject, next: JsonObject): JsonObject {
  const hasOne =
    at(stored, "spec", "type") === "LoadBalancer" && at(stored, "spec", "externalTrafficPolicy") === "Local";
  if (stored.kind !== "Service" || !hasOne) return stored;
  const field = ["spec", "healthCheckNodePort"];
  return withFieldIfUnset(stored, field, at(next, ...field) ?? HEALTH_CHECK_PORT);
}

function crdStatus(crd: JsonObject): JsonObject {
  const stored = listAt(crd, "spec", "versions").filter((version) => at(version, "storage"));
  return {
    acceptedNames: objectAt(crd, "spec", "names"),
    // While a CRD is new, the server sleeps before each create.
    conditions: ["NamesAccepted", "Established"].map((type) => ({
      type,
      status: "True",
      lastTransitionTime: LONG_AGO,
    })),
    storedVersions: stored.map((version) => stringAt(version, "name") ?? ""),
  };
}

/** What the cluster's controllers would have written, as far as validation reads it. */
function statusOf(object: JsonObject): Json | undefined {
  switch (groupKind(refOf(object))) {
    case "/Namespace":
      return { phase: "Active" };
    case "/PersistentVolumeClaim":
      return at(object, "spec", "volumeName")
        ? { phase: "Bound", capacity: at(object, "spec", "resources", "requests") }
        : { phase: "Pending" };
    case "apiextensions.k8s.io/CustomResourceDefinition":
      return crdStatus(object);
    default:
      return object.status;
  }
}

/**
 * Turns off a CRD's conversion webhook, whose address a pull request could choose, and exempts our set-up from a
 * policy.
 */
export function madeSafe(object: JsonObject): JsonObject {
  const kind = groupKind(refOf(object));
  if (kind === "apiextensions.k8s.io/CustomResourceDefinition")
    return withField(object, ["spec", "conversion"], { strategy: "None" });
  if (kind !== ADMISSION_POLICY) return object;
  const notSetup = { name: "syncplan-setup", expression: `request.userInfo.username != "${USERS.setup}"` };
  return withField(object, ["spec", "matchConditions"], [notSetup, ...listAt(object, "spec", "matchConditions")]);
}

/** The object as etcd holds it. */
export function storedForm(object: JsonObject, uid: string): JsonObject {
  const stored = withAssignedValues(object);
  // A Job's pods carry its uid as a label.
  const jobUid = stringAt(stored, "spec", "template", "metadata", "labels", "batch.kubernetes.io/controller-uid");
  const metadata = { ...objectAt(stored, "metadata"), uid: jobUid ?? uid, generation: 1, creationTimestamp: LONG_AGO };
  return { ...stored, metadata, status: statusOf(stored) };
}

function versionsOf(object: JsonObject, crds: JsonObject[]): Json[] {
  const { group, kind } = refOf(object);
  const crd = crds.find((one) => at(one, "spec", "group") === group && at(one, "spec", "names", "kind") === kind);
  return listAt(crd, "spec", "versions");
}

/** False only where its CRD is among these, and does not serve its version. */
export function isServedBy(crds: JsonObject[], object: JsonObject): boolean {
  const versions = versionsOf(object, crds);
  return (
    !versions.length ||
    versions.some((one) => at(one, "served") && String(object.apiVersion).endsWith(`/${at(one, "name")}`))
  );
}

/** etcd holds a custom resource in its CRD's storage version, whichever version it was written in. */
export function inStorageVersion(object: JsonObject, crds: JsonObject[]): JsonObject {
  const storage = versionsOf(object, crds).find((version) => at(version, "storage"));
  return storage ? { ...object, apiVersion: `${refOf(object).group}/${stringAt(storage, "name")}` } : object;
}
