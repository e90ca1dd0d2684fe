import type { AdmissionAnswer } from "../../model/kube/admission.ts";
import { code, list } from "../../model/prose.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import { describeCauses } from "../../model/wording/unchecked.ts";
import type { Unjudged } from "../cluster/state/answers.ts";

/** What the real programs have answered so far. */
export interface Admission {
  answers: ReadonlyMap<string, AdmissionAnswer>;
  /** Why there is no API server, or no Kyverno CLI, to ask. */
  failures: { apiServer?: UncheckedCause; kyverno?: UncheckedCause };
}

/** What the real programs did not judge, as sentences for the report. */
export function admissionAssumptions(unjudged: Unjudged[], { failures }: Admission): string[] {
  const unevaluated = new Set(unjudged.flatMap(({ policies }) => policies));
  const notes: string[] = [];
  if (unjudged.some(({ isModelOnly }) => isModelOnly) && failures.apiServer) {
    notes.push(
      `No Kubernetes API server checked the manifests, so policies, quotas and some validation were left out. ${describeCauses(failures.apiServer)}`,
    );
  }
  const inconclusive = new Set(unjudged.flatMap(({ inconclusiveKind }) => inconclusiveKind ?? []));
  if (inconclusive.size) {
    notes.push(
      `The API server gave no verdict on some objects of kind ${list([...inconclusive].sort().map(code), 5)}, so only the commoner rules were checked for them. That happens when a write depends on the cluster's set-up, such as its address ranges.`,
    );
  }
  if (failures.kyverno) notes.push(`The Kyverno policies were not run. ${describeCauses(failures.kyverno)}`);
  if (unevaluated.size)
    notes.push(`These may refuse a write, and cannot be evaluated offline: ${list([...unevaluated].sort(), 5)}.`);
  return notes;
}
