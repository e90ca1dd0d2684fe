import * as z from "zod";
import type { Labels } from "../../core/forge.ts";
import type { GitLabApi } from "./api.ts";

const labelled = z.object({ labels: z.array(z.string()).default([]) });

export function gitlabLabels({ MergeRequests }: GitLabApi, project: number): Labels {
  return {
    list: async (iid) => labelled.parse(await MergeRequests.show(project, iid)).labels,
    add: async (iid, addLabels) => void (await MergeRequests.edit(project, iid, { addLabels })),
    remove: async (iid, removeLabels) => void (await MergeRequests.edit(project, iid, { removeLabels })),
  };
}
