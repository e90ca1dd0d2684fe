import type { Inputs, Side } from "../model/inputs.ts";
import { equal, type Json } from "../model/json.ts";
import { type Ref, refKey } from "../model/kube/ref.ts";
import type { ApplicationPlan, Finding, Plan } from "../model/plan.ts";
import { code } from "../model/prose.ts";
import { normalize } from "./cluster/normalize.ts";
import { isSpecChanged } from "./review/root.ts";
import { type Catalog, idOf } from "./sync/catalog.ts";

/** A resource as one side declares it; with none named, all of the Application's. */
function declared(catalog: Catalog, id: string, side: Side, ref: Ref | undefined): Json {
  const input = catalog.application(id);
  if (!input?.[side]) return null;
  const isWhole = !ref || (ref.kind === "Application" && ref.name === input[side].object.metadata.name);
  const targets = catalog
    .targetsOf(input, input[side], side)
    .targets.filter(({ key }) => isWhole || key === refKey(ref));
  return targets.length || isWhole
    ? Object.fromEntries(targets.map(({ key, object }) => [key, normalize(object, undefined)]))
    : null;
}

/** What an earlier commit has to do with an error: nothing, or it is the change that the present one takes back, or not. */
export function relationOf(
  present: Catalog,
  earlier: Catalog,
  application: ApplicationPlan,
  { resource }: Finding,
): "unrelated" | "undone" | "other" {
  const id = idOf(application);
  const [before, after] = [declared(earlier, id, "base", resource), declared(earlier, id, "head", resource)];
  if (earlier.application(id)?.selection !== "affected" || equal(before, after)) return "unrelated";
  return equal(before, declared(present, id, "head", resource)) ? "undone" : "other";
}

/** A mere likelihood counts only when it is about this very resource, or data could be lost on a guess. */
export function wentWrong(plan: Plan, application: ApplicationPlan, { resource }: Finding): boolean {
  const earlier = plan.applications.find((one) => idOf(one) === idOf(application));
  if (earlier?.sync.outcome !== "unknown") return earlier !== undefined && earlier.sync.outcome !== "succeeds";
  const isWhole = !resource || resource.kind === "Application";
  return earlier.findings.some(
    ({ severity, resource: other }) => severity !== "note" && other && (isWhole || refKey(other) === refKey(resource)),
  );
}

export function pathsBehind(
  { applications, changedPaths }: Inputs,
  application: ApplicationPlan,
  { location }: Finding,
): string[] {
  const input = applications.find((one) => idOf(one) === idOf(application));
  // Any changed file may be the one that gave it a new spec.
  const changed = input && !isSpecChanged({ input }) ? input.changedPaths : changedPaths;
  return [...new Set([...changed, ...(location ? [location.path] : [])])].sort();
}

/** Turns errors into warnings that give both cases. `commits` has, for each, the change that it takes back. */
export function excuse(plan: Plan, commits: ReadonlyMap<Finding, string>): Plan {
  const applications = plan.applications.map((application): ApplicationPlan => {
    if (!application.findings.some((finding) => commits.has(finding))) return application;
    const findings = application.findings.map((finding): Finding => {
      const commit = commits.get(finding);
      if (!commit) return finding;
      return {
        ...finding,
        severity: "warning",
        title: `Only if ${code(commit.slice(0, 7))} got through: ${finding.title}`,
        message: `This takes back ${code(commit.slice(0, 7))}, whose own sync should have failed or hung. If it did, this change only restores what worked. If someone got it through by hand: ${finding.message}`,
        fix: `Check the Application's last operation, and terminate it if it is still running. If it succeeded: ${finding.fix}`,
      };
    });
    const isOpen = application.sync.outcome !== "succeeds" && findings.every(({ severity }) => severity !== "error");
    return { ...application, findings, sync: isOpen ? { ...application.sync, outcome: "unknown" } : application.sync };
  });
  return { ...plan, applications };
}
