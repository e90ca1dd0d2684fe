import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";

export const unwatchedNamespace: Rule = {
  id: "unwatched-namespace",
  severity: "warning",
  summary: "An Application is in a namespace that Argo CD does not watch",
  reason:
    "Argo CD takes Applications only from its own namespace and from those in `application.namespaces`. It ignores any other, and reports no error.",
  fix: "Set `metadata.namespace` to Argo CD's own. To deploy into another namespace, set `spec.destination.namespace`.",
  explain(problem) {
    if (problem.kind !== "unwatched-namespace") return undefined;
    const { name, namespace, own } = problem;
    return {
      title: "Nothing manages this Application",
      message: `Application ${code(name)} is in the namespace ${code(namespace)}. Argo CD runs in ${code(own)}, and nothing in Git has it watch ${code(namespace)}, so the Application is never synced.`,
      fix: `Set its \`metadata.namespace\` to ${code(own)}, and use \`spec.destination.namespace\` for its resources. Or add ${code(namespace)} to \`application.namespaces\` and to its project's \`sourceNamespaces\`.`,
      key: `${namespace}/${name}`,
    };
  },
};
