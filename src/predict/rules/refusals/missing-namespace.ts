import { code } from "../../../model/prose.ts";
import { obstacles, type Rule, SEVERITY_OF } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { consequenceOf } from "./refusal.ts";

export const missingNamespace: Rule = {
  id: "missing-namespace",
  severity: "error",
  dependsOnPolicy: true,
  summary: "A resource's namespace does not exist",
  reason: "Argo CD creates only the destination namespace, and only with `CreateNamespace=true`.",
  fix: "Add `CreateNamespace=true` to the Application's sync options, or declare the Namespace.",
  *check(context) {
    const found = obstacles(context, "namespace");
    for (const [namespace, { resource, certainty }] of new Map(
      found.toReversed().map((obstacle) => [obstacle.resource.ref.namespace, obstacle]),
    )) {
      const isDestination = namespace === context.application.spec.destination.namespace;
      const problem =
        certainty === "likely"
          ? "which nothing in Git creates. Unless it exists already, the sync fails"
          : `which does not exist by then, ${consequenceOf(context, certainty)}`;
      yield {
        resource,
        severity: SEVERITY_OF[certainty],
        title: `Namespace ${code(namespace)} ${certainty === "likely" ? "may not exist" : "does not exist"}`,
        message: `${named(resource)} goes into ${code(namespace)}, ${problem}.`,
        fix: isDestination ? undefined : "Declare the Namespace: `CreateNamespace=true` covers only the destination.",
      };
    }
    const hangs = obstacles(context, "wait").filter(({ wait }) => wait.cause.type === "vanished");
    for (const { resource } of [...obstacles(context, "vanished"), ...hangs]) {
      yield {
        resource,
        key: "vanished",
        title: "A resource is deleted during the sync",
        message: `${named(resource)} is deleted while the sync waits for it, so the sync ${hangs.length ? "hangs" : "fails"}.`,
        fix: "Keep its Namespace in Git.",
      };
    }
  },
};
