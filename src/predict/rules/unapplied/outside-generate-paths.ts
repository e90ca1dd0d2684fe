import { sourcesOf } from "../../../model/argocd/application.ts";
import { isHook } from "../../../model/argocd/hooks.ts";
import { code } from "../../../model/prose.ts";
import { keyOf } from "../../../util/hash.ts";
import { parentOf } from "../../../util/paths.ts";
import type { Observation, Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { coversAny, GENERATE_PATHS, generatePathsOf } from "../../argocd/generate-paths.ts";

export const outsideGeneratePaths: Rule = {
  id: "outside-generate-paths",
  severity: "warning",
  summary: "A changed file is outside the Application's `manifest-generate-paths`",
  reason:
    "That annotation lists the files that concern an Application. For a commit that changes none of them, Argo CD keeps the manifests that it rendered before.",
  fix: "Add the file's folder to the annotation. Entries are separated by `;`, and one that starts with `/` is relative to the repository.",
  *check(context) {
    const { application, input, changes, settings, merge } = context;
    const [file] = input.changedPaths;
    const isSameSource = input.base && keyOf(sourcesOf(input.base.object)) === keyOf(sourcesOf(application));
    if (!file || !input.head || !isSameSource || !changes.length) return;
    // A change to hooks alone starts no sync, wherever it lies.
    if (!context.isOutsideGeneratePaths || changes.every(({ manifest }) => isHook(manifest.annotations))) return;
    const overlooked = `${code(file)} is outside the Application's \`manifest-generate-paths\`, so Argo CD overlooks this commit`;
    const advice = { ...remedy(context, file), location: input.head.origin };
    if (settings.hardRefreshEvery && merge.operation) {
      const message = `${overlooked} until its next hard refresh, which comes every ${code(settings.hardRefreshEvery)}.`;
      yield { severity: "note", title: "The change is deployed late", message, ...advice };
    } else {
      const message = `${overlooked}. The change may go out only with a later commit.`;
      yield { title: "The change is not deployed", message, ...advice };
    }
  },
};

function remedy({ application, settings }: RuleContext, file: string): Pick<Observation, "fix" | "snippet"> {
  const items = generatePathsOf(application, settings.behaviour);
  const lacksSlash = items.find((item) => !item.startsWith(".") && coversAny([`/${item}`], application, [file]));
  if (lacksSlash) {
    return {
      fix: `Put \`/\` before ${code(lacksSlash)} in the annotation. Without it, the entry is relative to the source's folder.`,
    };
  }
  return { snippet: `${GENERATE_PATHS}: ${JSON.stringify([...items, `/${parentOf(file)}`].join(";"))}` };
}
