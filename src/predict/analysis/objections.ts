import type { Objection, Objector } from "../../model/kube/admission.ts";
import { code } from "../../model/prose.ts";

const OBJECTORS: Readonly<Record<Objector, (name: string) => string>> = {
  validation: () => "the API server",
  "pod-security": (level) => `Pod Security ${level}`,
  "limit-range": () => "a LimitRange",
  quota: (name) => `ResourceQuota ${name}`,
  "admission-policy": (name) => `ValidatingAdmissionPolicy ${name}`,
  kyverno: (name) => `Kyverno policy ${name}`,
};

const FIXES: Readonly<Record<Objector, string>> = {
  validation:
    "Give the field a value that the API server's message allows. If a LimitRange supplies the limit, set the container's own.",
  "pod-security":
    "Set what the message asks for in the pod template, or first lower the namespace's `pod-security.kubernetes.io/enforce` label.",
  "limit-range": "Bring the requests and limits within the LimitRange, or first widen it.",
  quota:
    "Ask for no more than the quota leaves, stating every request and limit that it counts, or first raise the quota.",
  "admission-policy": "Change the manifest as the policy's message asks, or first change the policy or its binding.",
  kyverno: "Change the manifest as the policy's message asks, or first add a PolicyException for it.",
};

/** "ResourceQuota `budget`". */
export function objectorOf({ by, policy }: Objection): string {
  return OBJECTORS[by](code(policy ?? ""));
}

export function fixForObjection({ by }: Objection): string {
  return FIXES[by];
}

/** The program's own words, as a sentence. */
export function quoted({ by, field, message }: Objection): string {
  const speaker = by === "kyverno" ? "Kyverno" : "The API server";
  return `${speaker} says: ${code(by === "validation" && field ? `${field}: ${message}` : message)}.`;
}

export function objectionKey({ by, policy, field }: Objection): string {
  return [by, policy, field].join(" ");
}
