import { waveOf } from "../../../model/argocd/hooks.ts";
import { code } from "../../../model/prose.ts";
import type { Cure } from "../../analysis/cure.ts";
import { targetOf } from "../../analysis/cure.ts";
import { obstacles, type Rule, SEVERITY_OF } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { named } from "../../analysis/words.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { consequenceOf } from "./refusal.ts";

function* curesFor(
  { application, version, head }: RuleContext,
  resource: Manifest,
  isCertain: boolean,
): Generator<Cure> {
  const name = resource.ref.namespace;
  const wave = Math.min(
    0,
    ...head.targets.filter(({ ref }) => ref.namespace === name).map(({ annotations }) => waveOf(annotations)),
  );
  if (name === application.spec.destination.namespace && version.origin) {
    const option = "CreateNamespace=true";
    yield {
      summary: `Add ${code(option)}.`,
      steps: [{ type: "sync-option", application: version.origin, name: application.metadata.name, option }],
    };
  }
  // Only if it is surely missing: declaring a Namespace that exists would take it over, and it could later be pruned.
  if (isCertain)
    yield {
      summary: `Declare the Namespace ${code(name)}.`,
      steps: [{ type: "declare-namespace", beside: targetOf(resource), name, wave }],
    };
}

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
        cures: [...curesFor(context, resource, certainty === "certain")],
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
