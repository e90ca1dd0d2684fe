import type { JsonObject } from "../../model/json.ts";
import { stringAt } from "../../model/json.ts";
import { ADMISSION_BINDING, ADMISSION_POLICY } from "../../model/kube/admission.ts";
import { refOf } from "../../model/kube/ref.ts";
import { withField } from "../../model/path.ts";
import type { ObjectAddress } from "./addresses.ts";
import { addressIn } from "./addresses.ts";
import type { ApiCall, ControlPlaneClient } from "./client.ts";
import { storedForm } from "./stored-form.ts";

export const SETUP_NAMESPACE = "syncplan-setup";

/**
 * Admission reads caches that lag behind etcd. Each cache sees its changes in order, so once it shows a marker that we
 * wrote last, it has everything before.
 */
interface Proof {
  markers: (turn: number) => [plural: string, object: JsonObject][];
  probe: [plural: string, object: JsonObject];
  /** What the probe's refusal says once the markers have arrived. */
  expected: (turn: number) => string;
}

function marker(apiVersion: string, kind: string, body: JsonObject, namespace?: string): JsonObject {
  return { apiVersion, kind, metadata: { name: SETUP_NAMESPACE, namespace }, ...body };
}

function setupNamespace(turn: number): JsonObject {
  const labels = {
    "pod-security.kubernetes.io/enforce": "restricted",
    "pod-security.kubernetes.io/enforce-version": `v1.${turn}`,
  };
  return { apiVersion: "v1", kind: "Namespace", metadata: { name: SETUP_NAMESPACE, labels } };
}

const namespaces: Proof = {
  markers: (turn) => [["namespaces", setupNamespace(turn)]],
  probe: [
    "pods",
    marker(
      "v1",
      "Pod",
      { spec: { hostNetwork: true, containers: [{ name: "probe", image: "probe" }] } },
      SETUP_NAMESPACE,
    ),
  ],
  expected: (turn) => `"restricted:v1.${turn}"`,
};

const limitRanges: Proof = {
  markers: (turn) => [
    [
      "limitranges",
      marker(
        "v1",
        "LimitRange",
        { spec: { limits: [{ type: "PersistentVolumeClaim", max: { storage: `${turn * 10 + 1}` } }] } },
        SETUP_NAMESPACE,
      ),
    ],
  ],
  probe: [
    "persistentvolumeclaims",
    marker(
      "v1",
      "PersistentVolumeClaim",
      { spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Ti" } } } },
      SETUP_NAMESPACE,
    ),
  ],
  expected: (turn) => `is ${turn * 10 + 1},`,
};

const quotas: Proof = {
  markers(turn) {
    const hard = { secrets: `${turn * 10 + 1}` };
    return [
      [
        "resourcequotas",
        marker("v1", "ResourceQuota", { spec: { hard }, status: { hard, used: hard } }, SETUP_NAMESPACE),
      ],
    ];
  },
  probe: ["secrets", marker("v1", "Secret", {}, SETUP_NAMESPACE)],
  expected: (turn) => `used: secrets=${turn * 10 + 1},`,
};

const priorityClasses: Proof = {
  markers: (turn) => [["priorityclasses", marker("scheduling.k8s.io/v1", "PriorityClass", { value: turn })]],
  probe: [
    "pods",
    marker(
      "v1",
      "Pod",
      { spec: { priority: -1, priorityClassName: SETUP_NAMESPACE, containers: [] } },
      SETUP_NAMESPACE,
    ),
  ],
  expected: (turn) => `computed ${turn} from`,
};

const policies: Proof = {
  markers(turn) {
    const apiVersion = "admissionregistration.k8s.io/v1";
    const objectRule = {
      apiGroups: [""],
      apiVersions: ["v1"],
      operations: ["CREATE"],
      resources: ["configmaps"],
      resourceNames: [SETUP_NAMESPACE],
    };
    const policy = {
      matchConstraints: { resourceRules: [objectRule] },
      validations: [{ expression: "false", message: `turn ${turn}.` }],
    };
    // The binding selects the probe by this turn's label, so the refusal shows that the new binding has arrived too.
    const binding = {
      policyName: SETUP_NAMESPACE,
      validationActions: ["Deny"],
      matchResources: { objectSelector: { matchLabels: { turn: `${turn}` } } },
    };
    return [
      ["validatingadmissionpolicies", marker(apiVersion, "ValidatingAdmissionPolicy", { spec: policy })],
      ["validatingadmissionpolicybindings", marker(apiVersion, "ValidatingAdmissionPolicyBinding", { spec: binding })],
    ];
  },
  probe: ["configmaps", marker("v1", "ConfigMap", {}, SETUP_NAMESPACE)],
  expected: (turn) => `turn ${turn}.`,
};

/** By the kind whose change needs it. */
export const PROOFS: ReadonlyMap<string, Proof> = new Map([
  ["/Namespace", namespaces],
  ["/LimitRange", limitRanges],
  ["/ResourceQuota", quotas],
  ["scheduling.k8s.io/PriorityClass", priorityClasses],
  [ADMISSION_POLICY, policies],
  [ADMISSION_BINDING, policies],
]);

function addressOf(plural: string, object: JsonObject): ObjectAddress {
  return addressIn(stringAt(object, "apiVersion") ?? "", plural, refOf(object));
}

/**
 * Writes the markers once at the start. For one that its cache lacks, admission would read etcd, which proves nothing.
 */
export async function prepareProofs(client: ControlPlaneClient): Promise<void> {
  for (const proof of [namespaces, limitRanges, quotas]) await writeMarkers(client, proof, 0);
}

async function writeMarkers(client: ControlPlaneClient, { markers }: Proof, turn: number): Promise<void> {
  for (const [plural, object] of markers(turn))
    await client.store(addressOf(plural, object).etcdKey, storedForm(object, `turn-${turn}`));
}

export async function awaitProof(client: ControlPlaneClient, proof: Proof, turn: number): Promise<void> {
  await writeMarkers(client, proof, turn);
  const [plural, object] = proof.probe;
  const body = withField(object, ["metadata", "labels"], { turn: `${turn}` });
  const probe: ApiCall = { method: "POST", path: `${addressOf(plural, object).collection}?dryRun=All`, body };
  await client.until(probe, (reply) => stringAt(reply.body, "message")?.includes(proof.expected(turn)) ?? false);
}
