import type { AdmissionQuestion } from "../../model/kube/admission.ts";
import type { KubernetesApi } from "../../model/kube/api.ts";
import type { Plan } from "../../model/plan.ts";
import type { Interpreters } from "../argocd/context.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";
import type { Admission } from "./checks.ts";
import type { DraftPlan } from "./draft.ts";
import type { ApplicationOutcome } from "./outcomes.ts";

/** What `predict` needs from outside, besides its inputs. */
export interface Evaluators extends Interpreters {
  /** By Kubernetes version. */
  apis: ReadonlyMap<string, KubernetesApi>;
  /** Absent where no program is asked. */
  admission?: Admission;
  /** By finding id: the earlier commit, with a failed sync, that an error only takes back. */
  failedCommits?: ReadonlyMap<string, string>;
  /** The outcomes of every circle. Without them, all the Applications are simulated together. */
  reuse?: ApplicationOutcome[];
}

/** What a real program should answer before the plan is final. */
export interface OpenQuestion {
  question: AdmissionQuestion;
  /** What the prediction assumed while it had no answer. */
  modelRefuses: boolean;
}

export interface Prediction {
  plan: Plan;
  questions: OpenQuestion[];
  /** For comparing one prediction with another, which the team's silences must not affect. */
  draft: DraftPlan;
  outcomes: ApplicationOutcome[];
  catalog: RenderCatalog;
}

export interface BatchPrediction {
  /** By the key of their circle. Absent if something happened outside the circles. */
  outcomes?: Map<string, ApplicationOutcome[]>;
  questions: OpenQuestion[];
}
