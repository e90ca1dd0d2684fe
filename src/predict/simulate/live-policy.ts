import type { ApplicationInput, ApplicationVersion, Inputs } from "../../model/inputs/inputs.ts";
import { equal } from "../../model/json.ts";

function withLivePolicy(input: ApplicationInput): ApplicationInput {
  const { base, head, live } = input;
  // Under `RollingSync`, the live policy always has automation off, and the template's is the one that counts.
  if (!live?.checked || !base || base.set?.rollout) return input;
  const { syncPolicy, ignoreDifferences } = live.object.spec;
  if (
    equal(
      [syncPolicy ?? null, ignoreDifferences],
      [base.object.spec.syncPolicy ?? null, base.object.spec.ignoreDifferences],
    )
  )
    return input;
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
