import { sourcesOf } from "../../../model/argocd/application.ts";
import { code } from "../../../model/prose.ts";
import { keyOf } from "../../../util/hash.ts";
import { parentOf } from "../../../util/paths.ts";
import type { Rule } from "../../analysis/rule.ts";
import { GENERATE_PATHS, isOutsideGeneratePaths } from "../../argocd/generate-paths.ts";

export const outsideGeneratePaths: Rule = {
  id: "outside-generate-paths",
  severity: "warning",
  summary: "A changed file is outside the Application's `manifest-generate-paths`",
  reason:
    "That annotation lists the files that concern an Application. For a commit that changes none of them, Argo CD keeps the manifests that it rendered before.",
  fix: "Add the file's folder to the annotation. Entries are separated by `;`, and one that starts with `/` is relative to the repository.",
  *check({ application, input, catalog, changes }) {
    const [file] = input.changedPaths;
    const isSameSource = input.base && keyOf(sourcesOf(input.base.object)) === keyOf(sourcesOf(application));
    if (!file || !input.head || !isSameSource || !changes.length) return;
    if (!isOutsideGeneratePaths(application, catalog.inputs.changedPaths)) return;
    const paths = application.metadata.annotations[GENERATE_PATHS];
    yield {
      title: "The change is not deployed",
      message: `${code(file)} is outside the Application's \`manifest-generate-paths\`, so Argo CD overlooks this commit. The change may go out only with a later commit.`,
      snippet: `${GENERATE_PATHS}: ${JSON.stringify(`${paths};/${parentOf(file)}`)}`,
      location: input.head.origin,
    };
  },
};
