import type { LiveApplication } from "../../model/argocd/live.ts";
import { gist } from "../../model/argocd/messages.ts";
import { automationOf } from "../../model/argocd/options.ts";
import { isRunning } from "../../model/argocd/stuck.ts";
import type { LiveReport } from "../../model/plan.ts";
import { code, plural } from "../../model/prose.ts";
import { uncheckedBeforeLaterSteps } from "../analysis/health-checks.ts";
import type { RuleContext } from "../analysis/rule-context.ts";
import { command, named } from "../analysis/words.ts";
import { degradedReasonOf } from "../simulate/seed-live.ts";

type Condition = LiveReport["conditions"][number];

const FORBIDDEN =
  /User "([^"]+)" cannot (\w+) resource "([^"]+)" in API group "([^"]*)"(?: in the namespace "([^"]+)")?/;
const NOT_PERMITTED =
  /(resource|namespace|application repo|application destination) .{1,300}?(is not permitted|allowed destinations) in project '?[\w.-]+'?/;

function explain(lead: string, message: string, project: string): Condition {
  const [, user = "", verb = "", resource = "", group, namespace] = FORBIDDEN.exec(message) ?? [];
  if (user) {
    const what = group ? `${resource}.${group}` : resource;
    return {
      category: "permissions",
      message: `${lead}: forbidden, as ${code(user)} cannot ${verb} ${code(what)}${namespace ? ` in ${code(namespace)}` : ""}.`,
      command: command("kubectl", "auth", "can-i", verb, what, ...(namespace ? ["-n", namespace] : []), "--as", user),
    };
  }
  const denial = NOT_PERMITTED.exec(message)?.[0];
  if (denial)
    return {
      category: "permissions",
      message: `${lead}: ${denial}.`,
      command: command("argocd", "proj", "get", project),
    };
  return { category: "runtime", message: `${lead}: ${gist(message)}.` };
}

function* ofOperation({ operation, conditions, object }: LiveApplication): Generator<Condition> {
  const { project } = object.spec;
  const show = command("argocd", "app", "get", object.metadata.name, "--show-operation");
  // A sync that is merely under way ends by itself.
  if (
    operation &&
    operation.phase !== "Succeeded" &&
    (!isRunning(operation) || operation.stuck || operation.failed.length)
  ) {
    const lead = operation.stuck ? `A sync has been stuck since ${operation.startedAt}` : "The last sync failed";
    yield { command: show, ...explain(lead, operation.message, project) };
  }
  for (const { type, message } of conditions)
    if (type.endsWith("Error") && type !== "SyncError") yield explain(type, message, project);
}

export function conditionsOf(context: RuleContext, live: LiveApplication, drift: LiveReport["drift"]): Condition[] {
  const { input } = context;
  const conditions = [...ofOperation(live)];
  for (const { ref } of live.resources) {
    const degradedReason = degradedReasonOf(live, ref);
    if (!degradedReason) continue;
    const look = command(
      "kubectl",
      ...(ref.namespace ? ["-n", ref.namespace] : []),
      "describe",
      `${ref.kind.toLowerCase()}/${ref.name}`,
    );
    conditions.push({
      category: "runtime",
      resource: ref,
      message: `${named({ ref })} is not healthy: ${degradedReason}.`,
      command: look,
    });
  }
  for (const manifest of uncheckedBeforeLaterSteps(context)) {
    if (live.nodes.some(({ ref, health }) => health && ref.kind === manifest.ref.kind)) continue;
    conditions.push({
      category: "runtime",
      resource: manifest.ref,
      message: `${named(manifest)} has no health check, so later waves do not wait for it.`,
    });
  }
  if (input.declaredPolicy !== undefined) {
    const now = automationOf(live.object) ? "automated" : "manual";
    conditions.push({
      category: "drift",
      message: `The Application's sync policy or ignore rules are not those in Git. It is ${now} in the cluster, and the plan follows that.`,
    });
  }
  if (drift.length) {
    conditions.push({
      category: "drift",
      message: `${plural(drift.length, "field")} in the cluster did not come from Git.`,
      command: command("argocd", "app", "diff", live.object.metadata.name),
    });
  }
  return conditions;
}
