import type { AdmissionQuestion } from "../../model/kube/admission.ts";
import type { KubernetesApi } from "../../model/kube/api.ts";
import type { Plan } from "../../model/plan.ts";
import type { Jq } from "../argocd/context.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";
import type { Admission } from "./admission-notes.ts";
import type { DraftPlan } from "./draft.ts";

/** What `predict` needs from outside, besides its inputs. */
export interface Evaluators {
  /** By Kubernetes version. */
  apis: ReadonlyMap<string, KubernetesApi>;
  jq: Jq;
  /** Absent where nothing is asked, and the model alone answers. */
  admission?: Admission;
  /** By finding id: the earlier commit, with a failed sync, that an error only takes back. */
  failedCommits?: ReadonlyMap<string, string>;
}

export interface Prediction {
  plan: Plan;
  /** What a real program should answer before the plan is final. `modelRefuses` is what the plan went on with. */
  questions: { question: AdmissionQuestion; modelRefuses: boolean }[];
  /** For comparing one prediction with another, which the team's silences must not affect. */
  draft: DraftPlan;
  catalog: RenderCatalog;
}
