import { stringAt } from "../../../model/json.ts";
import { ADMISSION_BINDING, ADMISSION_POLICY } from "../../../model/kube/admission.ts";
import type { Place } from "../../../model/kube/reach.ts";
import { splitApiVersion } from "../../../model/kube/ref.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Kind } from "./kind.ts";

export const ADMISSION_WEBHOOKS: readonly string[] = [
  "ValidatingWebhookConfiguration",
  "MutatingWebhookConfiguration",
  "MutatingAdmissionPolicy",
].map((kind) => `admissionregistration.k8s.io/${kind}`);

function parametersOf({ object }: Manifest): Place[] {
  const kind = stringAt(object, "spec", "paramKind", "kind");
  const { group } = splitApiVersion(stringAt(object, "spec", "paramKind", "apiVersion") ?? "");
  return kind
    ? [
        { type: "kind", group, kind },
        { type: "api", group, kind },
      ]
    : [];
}

/** The built-in kinds that admit other objects. */
export const admissionKinds: readonly Kind[] = [
  { groupKind: ADMISSION_POLICY, admits: "cluster", reads: parametersOf },
  { groupKind: ADMISSION_BINDING, admits: "cluster" },
  { groupKind: "/LimitRange", admits: "namespace" },
  {
    groupKind: "/ResourceQuota",
    admits: "namespace",
    immutable: () => ["spec.scopes"],
    reads: ({ ref }) => [{ type: "namespace", name: ref.namespace }],
  },
  ...ADMISSION_WEBHOOKS.map((groupKind): Kind => ({ groupKind, admits: "webhooks" })),
];
