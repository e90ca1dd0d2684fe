import type { Application } from "../../model/argocd/application.ts";
import { automationOf } from "../../model/argocd/options.ts";
import type { ApplicationInput, ApplicationVersion, Inputs } from "../../model/inputs/inputs.ts";
import { equal, type Json } from "../../model/json.ts";

/** Argo CD writes an Application back without its empty fields, such as `selfHeal: false`. That is no drift. */
function policyOf(application: Application): Json {
  const { syncPolicy, ignoreDifferences } = application.spec;
  const { syncOptions = [], retry, managedNamespaceMetadata: namespace } = syncPolicy ?? {};
  return [
    Object.values(automationOf(application) ?? {}),
    syncOptions,
    retry ? [retry.limit ?? 0, retry.refresh ?? false] : null,
    namespace ? [namespace.labels ?? {}, namespace.annotations ?? {}] : null,
    ignoreDifferences,
  ];
}

function withLivePolicy(input: ApplicationInput): ApplicationInput {
  const { base, head, live } = input;
  // Under `RollingSync`, the live policy always has automation off, and the template's is the one that counts.
  if (!live?.checked || !base || base.set?.rollout) return input;
  const { syncPolicy, ignoreDifferences } = live.object.spec;
  if (equal(policyOf(live.object), policyOf(base.object))) return input;
  const adopt = (version: ApplicationVersion): ApplicationVersion => ({
    ...version,
    object: { ...version.object, spec: { ...version.object.spec, syncPolicy, ignoreDifferences } },
  });
  const isApplied = head && JSON.stringify(head.object) !== JSON.stringify(base.object);
  return {
    ...input,
    base: adopt(base),
    head: head && !isApplied ? adopt(head) : head,
    declaredPolicy: base.object.spec.syncPolicy ?? null,
  };
}

/** Someone may have turned automated sync off by hand. That holds until a change to the Application is applied. */
export function withLivePolicies(inputs: Inputs): Inputs {
  return { ...inputs, applications: inputs.applications.map(withLivePolicy) };
}
