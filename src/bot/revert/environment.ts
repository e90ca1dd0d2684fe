import type { Forecast } from "../../follow/forecast.ts";
import { code, list } from "../../model/prose.ts";
import { unique } from "../../util/group.ts";

/** The files of a change that reach an environment: those that reach it alone, and those that it shares. */
export function filesOf({ paths }: Forecast, environment: string): { own: string[]; shared: string[] } {
  const reaching = paths.filter(({ environments }) => environments.includes(environment));
  return {
    own: reaching.filter(({ environments }) => environments.length === 1).map(({ path }) => path),
    shared: reaching.filter(({ environments }) => environments.length > 1).map(({ path }) => path),
  };
}

/** Why the files cannot be reverted for that environment alone, before any revert is made. */
export function whyNoFiles(merged: Forecast, environment: string): string | undefined {
  const environments = unique(merged.paths.flatMap((each) => each.environments));
  if (!environments.includes(environment)) {
    const others = environments.length > 0 ? ` It reaches ${list(environments.map(code), 10)}.` : "";
    return `This change reaches no environment called ${code(environment)}.${others}`;
  }
  const { own, shared } = filesOf(merged, environment);
  if (own.length > 0) return undefined;
  const sharing = merged.paths.filter(({ path }) => shared.includes(path)).flatMap((each) => each.environments);
  const others = unique(sharing).filter((each) => each !== environment);
  return `It reaches ${code(environment)} only through ${list(shared.map(code))}, and so ${list(others.map(code))} too. Override the values for ${code(environment)} in a new pull request, or revert it all with \`/syncplan revert\`.`;
}

/** Why the revert's own plan does not prove that the other environments are untouched. */
export function whyUnproven(revert: Forecast, environment: string): string | undefined {
  if (revert.incomplete) return "The revert could not be checked in full, so it may reach other environments.";
  // A parent that only deploys other Applications does not count. Any child that it changes is in the plan itself.
  const others = revert.applications.filter((each) => each.environment !== environment && each.deploys);
  if (others.length > 0) return `The revert would also change ${list(others.map(({ name }) => code(name)))}.`;
  return revert.applications.length > 0
    ? undefined
    : `Reverting those files would change nothing in ${code(environment)}.`;
}
