import * as z from "zod";
import { unlessRefused } from "../../core/http.ts";
import type { GitLabApi } from "./api.ts";

export const accessLevels = { admin: 50, maintain: 40, write: 30 };

const branchSchema = z.object({
  protected: z.boolean().optional(),
  can_push: z.boolean().optional(),
  developers_can_merge: z.boolean().optional(),
});

/** A status on a protected branch needs the right to push to it or to merge into it. In doubt, it says yes. */
export async function mayPostOn(api: GitLabApi, project: number, name: string): Promise<boolean> {
  const branch = branchSchema.safeParse(await unlessRefused(api.Branches.show(project, name))).data;
  if (!branch?.protected || branch.can_push || branch.developers_can_merge) return true;
  const { id } = await api.Users.showCurrentUser();
  const member = await unlessRefused(api.ProjectMembers.show(project, id, { includeInherited: true }));
  return (member?.access_level ?? accessLevels.maintain) >= accessLevels.maintain;
}
