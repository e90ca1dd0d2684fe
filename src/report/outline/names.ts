import type { Ref } from "../../model/kube/ref.ts";
import type { ApplicationPlan, Plan } from "../../model/plan.ts";
import { code, list, plural } from "../../model/prose.ts";
import { groupBy, unique } from "../../util/group.ts";

/** A name that reads well bare, such as a kind or an environment, unless it holds anything odd. */
export function word(name: string): string {
  return /^[\w.-]*$/.test(name) ? name : code(name);
}

export function resourceName({ kind, name }: Ref): string {
  return `${word(kind)} ${code(name)}`;
}

export function environmentsOf(applications: readonly ApplicationPlan[]): string {
  return list(unique(applications.map(({ environment }) => word(environment))));
}

export type Where = (applications: readonly ApplicationPlan[]) => string;

/** Names Applications in the fewest words that tell them from the plan's others. */
export function locator(plan: Plan): Where {
  const distinct = (keyOf: (application: ApplicationPlan) => string): boolean =>
    groupBy(plan.applications, keyOf).length === plan.applications.length;
  const byEnvironment = plan.applications.length > 1 && distinct(({ environment }) => environment);
  const byName = distinct(({ name }) => name);
  const byBoth = distinct(({ name, environment }) => `${name}\0${environment}`);

  const label = ({ name, environment, instance }: ApplicationPlan): string => {
    if (byEnvironment && environment) return word(environment);
    return byName ? code(name) : `${code(name)} in ${word(byBoth ? environment : instance)}`;
  };
  return (applications) => {
    const labels = unique(applications).map(label);
    return labels.length > 4 ? `${plural(labels.length, "Application")}: ${list(labels)}` : labels.join(", ");
  };
}

export function matchesFocus({ name, environment }: ApplicationPlan, focus: string): boolean {
  return name === focus || environment === focus;
}
