import { validation } from "./api-server.ts";
import { claimResize } from "./claim-resize.ts";
import { namespaceLifecycle } from "./namespace-lifecycle.ts";
import { podReferences } from "./pod-references.ts";
import type { AdmissionStep } from "./step.ts";

/** What a write must get past, in the API server's order. */
export const admissionSteps: readonly AdmissionStep[] = [namespaceLifecycle, podReferences, validation, claimResize];
