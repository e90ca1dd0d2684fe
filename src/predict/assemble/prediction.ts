import type { AdmissionQuestion } from "../../model/kube/admission.ts";
import type { KubernetesApi } from "../../model/kube/api.ts";
import type { Plan } from "../../model/plan.ts";
import type { Jq } from "../argocd/context.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";
import type { Admission } from "./admission-notes.ts";
import type { DraftPlan } from "./draft.ts";
import type { Outcomes } from "./outcomes.ts";
import type { Reuse } from "./reuse.ts";

/** What `predict` needs from outside, besides its inputs. */
export interface Evaluators {
  /** By Kubernetes version. */
  apis: ReadonlyMap<string, KubernetesApi>;
  jq: Jq;
  /** Absent where nothing is asked, and the model alone answers. */
  admission?: Admission;
  /** By finding id: the earlier commit, with a failed sync, that an error only takes back. */
  failedCommits?: ReadonlyMap<string, string>;
  /** What earlier plans predicted. Without it, all the Applications are simulated together. */
  reuse?: Reuse;
}

export interface Prediction {
  plan: Plan;
  /** What a real program should answer before the plan is final. `modelRefuses` is what the plan went on with. */
  questions: { question: AdmissionQuestion; modelRefuses: boolean }[];
  /** For comparing one prediction with another, which the team's silences must not affect. */
  draft: DraftPlan;
  catalog: RenderCatalog;
  /** By key: the circles that were predicted anew, and that a later plan may reuse. */
  fresh: Map<string, Outcomes>;
}
