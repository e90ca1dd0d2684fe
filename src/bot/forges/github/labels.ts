import type { Labels } from "../../core/forge.ts";
import { type GitHubApi, splitName } from "./api.ts";

export function githubLabels(api: GitHubApi, repository: string): Labels {
  const { issues } = api.rest;
  const repo = splitName(repository);
  return {
    async list(issue_number) {
      const all = await api.paginate(issues.listLabelsOnIssue, { ...repo, issue_number, per_page: 100 });
      return all.map(({ name }) => name);
    },
    add: async (issue_number, name) => void (await issues.addLabels({ ...repo, issue_number, labels: [name] })),
    remove: async (issue_number, name) => void (await issues.removeLabel({ ...repo, issue_number, name })),
  };
}
