import { code, list } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";

const VERBS = { added: "creates", changed: "updates", removed: "deletes" } as const;

export const dependsOnApi: Rule = {
  id: "depends-on-api",
  severity: "note",
  traits: ["may-change", "unseen"],
  summary: "What a chart deploys depends on an API that the cluster may serve",
  reason:
    "Argo CD tells Helm every API of the cluster. Where neither Git nor live access shows whether one is served, the chart is rendered both ways.",
  fix: "If the cluster serves it, add it to `apiVersions` in `.syncplan.yaml`.",
  explain(problem) {
    if (problem.kind !== "depends-on-api") return undefined;
    const { apis, isServed, edits, dropped } = problem;
    const does = edits.map(
      ({ ref, change, fields }) =>
        `${VERBS[change]} ${ref.kind} ${code(ref.name)}${fields.length ? ` in ${list(fields.map(code), 3)}` : ""}`,
    );
    const leaves = dropped.map((ref) => `leaves ${ref.kind} ${code(ref.name)} alone`);
    return {
      title: `The change depends on ${list(apis.map(code))}`,
      message: `If the cluster ${isServed ? "serves" : "does not serve"} ${list(apis.map(code))}, which nothing here shows, this change ${list([...does, ...leaves], 5)}.`,
    };
  },
};
