import {
  at,
  equal,
  isObject,
  type Json,
  type JsonObject,
  listAt,
  objectAt,
  type Path,
  stringAt,
} from "../../../model/json.ts";
import { parseQuantity } from "../../../model/kube/quantity.ts";
import type { Schema } from "../../../model/kube/schema.ts";
import { changedPaths, matchPaths, startsWith } from "../../../model/path.ts";
import { fieldOf, type Type } from "../api.ts";
import { ASSIGNED } from "../assigned.ts";
import { itemKey } from "../merge.ts";
import type { Violation } from "../violation.ts";

/** Fields that never change, or a part of the object in which all is fixed but some fields. */
type Rule = string | { within: string; except: string[] };

const SELECTOR = ["spec.selector"];
const JOB = [
  ...SELECTOR,
  ...["template", "completionMode", "podFailurePolicy", "backoffLimitPerIndex", "managedBy", "successPolicy"].map(
    (field) => `spec.${field}`,
  ),
];
const SCHEDULING = ["affinity.nodeAffinity", "nodeSelector", "tolerations", "schedulingGates"].map(
  (field) => `spec.${field}`,
);

/** `test/lab/dry-run.lab.ts` holds this against a real API server. Built-in kinds that it omits have no such field. */
const IMMUTABLE: Readonly<Record<string, Rule[] | ((live: JsonObject, next: JsonObject) => Rule[])>> = {
  "apps/Deployment": SELECTOR,
  "apps/DaemonSet": SELECTOR,
  "apps/ReplicaSet": SELECTOR,
  "apps/ControllerRevision": ["data"],
  "apps/StatefulSet": [
    {
      within: "spec",
      except: [
        "replicas",
        "ordinals",
        "template",
        "updateStrategy",
        "revisionHistoryLimit",
        "persistentVolumeClaimRetentionPolicy",
        "minReadySeconds",
      ],
    },
  ],
  "batch/Job": (live) => {
    const completions = stringAt(live, "spec", "completionMode") === "Indexed" ? [] : ["spec.completions"];
    if (at(live, "spec", "suspend") !== true) return [...JOB, ...completions];
    const template = { within: "spec.template", except: ["metadata", ...SCHEDULING] };
    return [...JOB.filter((field) => field !== "spec.template"), ...completions, template];
  },
  "/Pod": [
    {
      within: "spec",
      except: [
        "containers.*.image",
        "initContainers.*.image",
        "activeDeadlineSeconds",
        "tolerations",
        "schedulingGates",
      ],
    },
  ],
  "/Service": (live, next) => {
    const types = [live, next].map((service) => stringAt(service, "spec", "type"));
    const balancer = types.every((type) => type === "LoadBalancer") ? ["spec.loadBalancerClass"] : [];
    return types.includes("ExternalName") ? [] : ["spec.clusterIP", ...balancer];
  },
  "/ConfigMap": ({ immutable }) => (immutable ? ["immutable", "data", "binaryData"] : []),
  "/Secret": ({ immutable }) => (immutable ? ["type", "immutable", "data"] : ["type"]),
  "/PersistentVolumeClaim": (live) => {
    const isBound = at(live, "spec", "volumeName") !== undefined;
    return [
      {
        within: "spec",
        except: isBound ? ["resources.requests.storage", "volumeAttributesClassName"] : ["volumeName"],
      },
    ];
  },
  "/PersistentVolume": (live) => [
    {
      within: "spec",
      except: [
        ...[
          "accessModes",
          "capacity",
          "claimRef",
          "mountOptions",
          "persistentVolumeReclaimPolicy",
          "storageClassName",
          "volumeAttributesClassName",
        ],
        ...(at(live, "spec", "nodeAffinity") ? [] : ["nodeAffinity"]),
        ...(at(live, "spec", "csi", "controllerExpandSecretRef") ? [] : ["csi.controllerExpandSecretRef"]),
      ],
    },
  ],
  "/ResourceQuota": ["spec.scopes"],
  "apiextensions.k8s.io/CustomResourceDefinition": ["spec.scope", "spec.names.kind"],
  "discovery.k8s.io/EndpointSlice": ["addressType"],
  "networking.k8s.io/IngressClass": ["spec.controller"],
  "networking.k8s.io/IPAddress": ["spec.parentRef"],
  "node.k8s.io/RuntimeClass": ["handler"],
  "rbac.authorization.k8s.io/RoleBinding": ["roleRef"],
  "rbac.authorization.k8s.io/ClusterRoleBinding": ["roleRef"],
  "resource.k8s.io/ResourceClaim": ["spec"],
  "resource.k8s.io/ResourceClaimTemplate": ["spec"],
  "scheduling.k8s.io/PriorityClass": ["value", "preemptionPolicy"],
  "storage.k8s.io/CSIDriver": ["spec.attachRequired", "spec.volumeLifecycleModes"],
  "storage.k8s.io/CSIStorageCapacity": ["nodeTopology", "storageClassName"],
  "storage.k8s.io/StorageClass": ["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"],
  "storage.k8s.io/VolumeAttachment": ["spec"],
  "storage.k8s.io/VolumeAttributesClass": ["driverName", "parameters"],
};

function* checkRule(rule: Rule, live: JsonObject, next: JsonObject): Generator<Violation> {
  const { within, except } = typeof rule === "string" ? { within: rule, except: [] } : rule;
  const root = within.split(".");
  const free = except.flatMap((pattern) => matchPaths(next, `${within}.${pattern}`));
  const paths = changedPaths(at(live, ...root), at(next, ...root), root).filter(
    (path) => !free.some((prefix) => startsWith(path, prefix)),
  );
  // The manifest may only be spelling out what the cluster chose.
  const mayBeEqual = (path: Path): boolean =>
    at(live, ...path) === ASSIGNED && ![undefined, "None", ""].includes(stringAt(next, ...path));
  const path = paths.find((one) => !mayBeEqual(one)) ?? paths[0];
  if (path)
    yield {
      type: "immutable",
      path: typeof rule === "string" ? root : path,
      detail: "is immutable",
      likely: mayBeEqual(path),
    };
}

/** `canGrow` is false when the claim's StorageClass is in Git and forbids it. */
export function* checkResize(live: JsonObject, next: JsonObject, canGrow: boolean): Generator<Violation> {
  const path = ["spec", "resources", "requests", "storage"];
  const [old, wanted] = [live, next].map((claim) => parseQuantity(at(claim, ...path)));
  if (old === undefined || wanted === undefined) return;
  if (wanted < old) yield { type: "immutable", path, detail: "cannot shrink" };
  if (wanted > old && !canGrow)
    yield { type: "immutable", path, detail: "cannot grow, as its StorageClass does not allow expansion" };
}

/** Old stored versions stay in a CRD's status until someone migrates the objects. */
function* checkStoredVersion(live: JsonObject, next: JsonObject): Generator<Violation> {
  const stored = at(
    listAt(live, "spec", "versions").find((version) => at(version, "storage")),
    "name",
  );
  if (stored && !listAt(next, "spec", "versions").some((version) => at(version, "name") === stored)) {
    yield {
      type: "immutable",
      path: ["spec", "versions"],
      detail: "must keep the version in which objects are stored",
    };
  }
}

const UNCHANGED = /^\(?(?:self((?:\.\w+)*)==oldSelf\1|oldSelf((?:\.\w+)*)==self\2)\)?$/;

/** Of a CRD's CEL rules we evaluate the idiom for immutability, `self == oldSelf`. */
function* checkTransitions(
  live: Json | undefined,
  next: Json | undefined,
  schema: Schema | undefined,
  path: Path,
): Generator<Violation> {
  if (!schema || live === undefined || next === undefined || equal(live, next)) return;
  for (const rule of schema.rules ?? []) {
    const match = UNCHANGED.exec(rule.replace(/\s/g, ""));
    const field = (match?.[1] ?? match?.[2] ?? "").split(".").filter(Boolean);
    if (match && !equal(at(live, ...field), at(next, ...field)))
      yield { type: "immutable", path: [...path, ...field], detail: "is immutable, as its CRD says" };
  }
  if (isObject(next)) {
    for (const key of Object.keys(objectAt(next)))
      yield* checkTransitions(at(live, key), next[key], fieldOf(schema, key), [...path, key]);
  }
  const keys = schema.listKeys;
  if (!Array.isArray(next) || !keys?.length) return;
  for (const [index, item] of next.entries()) {
    const old = listAt(live).find((one) => itemKey(one, keys) === itemKey(item, keys));
    yield* checkTransitions(old, item, schema.items, [...path, index]);
  }
}

export function* checkImmutable(
  groupKind: string,
  live: JsonObject,
  next: JsonObject,
  type: Type,
): Generator<Violation> {
  if (!type.builtIn) yield* checkTransitions(live, next, type.root, []);
  const rules = IMMUTABLE[groupKind] ?? [];
  for (const rule of typeof rules === "function" ? rules(live, next) : rules) yield* checkRule(rule, live, next);
  if (live.kind === "CustomResourceDefinition") yield* checkStoredVersion(live, next);
}
