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

type Placed = Pick<ApplicationPlan, "name" | "environment" | "noEnvironment">;

export function hasEnvironment({ environment, noEnvironment }: Placed): boolean {
  return !noEnvironment && environment !== "" && environment !== "default";
}

/** Their environments. Where they are in none, their own names. */
export function placesOf(applications: readonly Placed[], most = 3): string {
  return list(
    unique(applications.map((each) => (hasEnvironment(each) ? word(each.environment) : code(each.name)))),
    most,
  );
}

export type Where = (applications: readonly ApplicationPlan[]) => string;

/** Names Applications in the fewest words that tell them from the plan's others. */
export function locator(plan: Plan): Where {
  const sole = (keyOf: (application: ApplicationPlan) => string): Set<ApplicationPlan> =>
    new Set(groupBy(plan.applications, keyOf).flatMap((group) => (group.length === 1 ? group : [])));
  const byEnvironment = sole((each) => (hasEnvironment(each) ? each.environment : ""));
  const byName = sole(({ name }) => name);
  const byBoth = sole(({ name, environment }) => `${name}\0${environment}`);
  const oneEach = plan.applications.filter(hasEnvironment).every((each) => byEnvironment.has(each));

  const label = (application: ApplicationPlan): string => {
    const { name, environment, instance } = application;
    if (oneEach && plan.applications.length > 1 && hasEnvironment(application)) return word(environment);
    return byName.has(application)
      ? code(name)
      : `${code(name)} in ${word(byBoth.has(application) ? environment : instance)}`;
  };
  return (applications) => {
    const labels = unique(applications).map(label);
    return labels.length > 4 ? `${plural(labels.length, "Application")}: ${list(labels)}` : labels.join(", ");
  };
}

export function matchesFocus({ name, environment }: ApplicationPlan, focus: string): boolean {
  return name === focus || environment === focus;
}
