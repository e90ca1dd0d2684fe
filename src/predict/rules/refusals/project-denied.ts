import { code } from "../../../model/prose.ts";
import { obstacles, type Rule, SEVERITY_OF } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { consequenceOf } from "./refusal.ts";

const KEYS = {
  project: "",
  source: "`sourceRepos`",
  destination: "`destinations`",
  namespace: "`destinations`",
  "source namespace": "`sourceNamespaces`",
  kind: "resource whitelists and blacklists",
};

export const projectDenied: Rule = {
  id: "project-denied",
  severity: "error",
  traits: ["placed"],
  summary: "The AppProject forbids a source, a destination or a kind",
  reason: "Argo CD checks the project before its first write, and applies nothing if one resource is forbidden.",
  fix: "Allow it in the AppProject first, or use a project that does.",
  *check(context) {
    const project = code(context.application.spec.project);
    const declared = context.circle.instance?.projects.head.find(
      ({ object }) => object.metadata.name === context.application.spec.project,
    );
    for (const { denial, resource, certainty } of obstacles(context, "project")) {
      const { what, subject } = denial;
      if (what === "project" && certainty === "likely") {
        const message = `No AppProject in Git is called ${project}, and no other Application uses it. Unless it exists in Argo CD, nothing syncs.`;
        yield {
          severity: "warning",
          title: `Project ${project} may not exist`,
          message,
          fix: "Check the spelling of `spec.project`, or create the AppProject first.",
        };
        continue;
      }
      const consequence = certainty === "certain" && !resource ? "so nothing syncs" : consequenceOf(context, certainty);
      const where = what === "source namespace" ? "`sourceNamespaces` of " : "";
      yield {
        resource,
        key: `${what} ${subject}`,
        location: what === "project" ? undefined : declared?.origin,
        severity: SEVERITY_OF[certainty],
        title:
          what === "project"
            ? `Project ${project} is deleted`
            : `Project ${project} forbids the ${what} ${code(subject)}`,
        message:
          what === "project"
            ? `The Application still belongs to ${project}, ${consequence}.`
            : `The ${what} ${code(subject)}${resource ? ` of ${named(resource)}` : ""} is not permitted in ${where}${project}, ${consequence}.`,
        fix:
          what === "project"
            ? "Keep the project, or move the Application to another first."
            : `Allow it in the project's ${KEYS[what]}.`,
      };
    }
  },
};
