import { AdmissionJudge } from "../../src/plan/admission.ts";
import { predictWithAnswers } from "../../src/plan/answers.ts";
import { plan } from "../../src/plan/index.ts";
import { evaluators, inputsOf } from "../predict/change.ts";
import { runtime } from "./loading.ts";
import { application, source } from "./manifests.ts";
import { type Files, Repository } from "./repository.ts";

export const AUTOMATED = { syncPolicy: { automated: { prune: true }, syncOptions: ["CreateNamespace=true"] } };

/** An automated Application that deploys the folder of its name into the namespace of its name. */
export const app = (name: string, more = {}) => ({
  [`apps/${name}.yaml`]: application(name, source(name), { ...AUTOMATED, ...more }),
});

/** The request that plans a change to a real repository, with the API server on. */
export function requestFor(base: Files, change: Files, env = {}) {
  const repository = new Repository({ ...app("web"), ...base });
  repository.branch("change", change);
  return {
    repo: repository.path,
    base: "main",
    head: "change",
    runtime: runtime({ SYNCPLAN_API_SERVER: "auto", ...env }),
  };
}

export const planner =
  (servers) =>
  (base: Files, change: Files, env = {}) =>
    plan(requestFor(base, change, env), servers);

/** The errors and warnings, as "severity rule". */
export const raised = (result) =>
  [result, ...result.applications]
    .flatMap(({ findings }) => findings)
    .filter(({ severity }) => severity !== "note")
    .map(({ severity, rule }) => `${severity} ${rule}`);

export const findingOf = (result, rule: string) =>
  [result, ...result.applications].flatMap(({ findings }) => findings).find((finding) => finding.rule === rule);

export const syncOf = (result, name = "web") => result.applications.find((one) => one.name === name)?.sync;

/** As `predict` of constructed inputs, with a real API server's answers. */
export async function predictJudged(base, head, options, servers) {
  const judge = new AdmissionJudge({ repo: "", runtime: runtime({ SYNCPLAN_API_SERVER: "auto" }) }, servers, "");
  return (await predictWithAnswers(inputsOf(base, head, options), evaluators, judge)).plan;
}
