import * as z from "zod";
import { code, list } from "../../model/prose.ts";
import type { Exclusion } from "../core/events.ts";
import type { RepositoryRole } from "../core/forge.ts";
import { roles } from "../core/forge.ts";

const people = {
  role: z.enum(roles).exclude(["none"]).optional(),
  users: z.array(z.string()).optional(),
  /** With `users`, being in either list is enough. */
  teams: z.array(z.string()).optional(),
  author: z.boolean().optional(),
};

const scope = { environments: z.array(z.string()).optional(), rules: z.array(z.string()).optional() };

export const acceptSchema = z.strictObject({
  ...people,
  /** Further demands, each on the blockers that its globs match. */
  restrictions: z.array(z.strictObject({ ...scope, ...people })).optional(),
});

type AcceptPolicy = z.infer<typeof acceptSchema>;

export interface Person {
  name: string;
  role: RepositoryRole;
  isAuthor: boolean;
  isInTeam(team: string): Promise<boolean>;
}

async function isListed({ users = [], teams = [] }: AcceptPolicy, person: Person): Promise<boolean> {
  if (users.some((name) => name.toLowerCase() === person.name.toLowerCase())) return true;
  for (const team of teams) if (await person.isInTeam(team)) return true;
  return false;
}

/** What this person lacks, to complete "Accepting needs …". */
export async function unmetDemand(demands: AcceptPolicy, person: Person): Promise<string | undefined> {
  const { role = "write", users, teams, author = true } = demands;
  if (roles.indexOf(person.role) < roles.indexOf(role)) return `the ${role} role`;
  if ((users || teams) && !(await isListed(demands, person))) {
    const members = (teams ?? []).map((team) => `a member of ${code(team)}`);
    return (
      [...members, ...(users?.length ? [`${users.length > 1 ? "one of " : ""}${list(users.map(code), 10)}`] : [])].join(
        " or ",
      ) || "someone whom the operator lists, and nobody is listed"
    );
  }
  return person.isAuthor && !author ? "someone other than the author" : undefined;
}

export async function exclusionsFor({ restrictions = [] }: AcceptPolicy, person: Person): Promise<Exclusion[]> {
  const exclusions: Exclusion[] = [];
  for (const { environments, rules, ...demands } of restrictions) {
    const demand = await unmetDemand(demands, person);
    const what = `${rules ? list(rules.map(code)) : "anything"}${environments ? ` in ${list(environments.map(code))}` : ""}`;
    if (demand) exclusions.push({ environments, rules, why: `Accepting ${what} needs ${demand}.` });
  }
  return exclusions;
}
